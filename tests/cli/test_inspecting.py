"""`run -v`, `-s`, `--pdb` and `--watch`."""

import pexpect
import pytest

from goldentool.core.layout import Subject
from goldentool.runner.selection import select
from goldentool.runner.watching import affected
from goldentool.store.project import Project
from tests.checkout import BIN

APP = """
import os, time

def look(key):
    return {}[key]

def run(q):
    print("looking for", q)
    try:
        return look(q)
    except KeyError as error:
        raise ValueError("no luck with " + os.environ.get("SHOP_TOKEN", "it")) from error
"""


@pytest.fixture
def broken(lab):
    lab.app(APP, timeout=30)
    lab.fixture("a", "apples", 1)
    lab.fixture("b", "beans", 1)
    return lab


def test_a_traceback_with_its_cause_is_shown_on_request_and_redacted(broken):
    assert "direct cause" not in (quiet := broken("run", code=None).text) and "looking for" not in quiet
    done = broken("run", "-v", "-s", env={"SHOP_TOKEN": "0123456789abcdefgh"}, code=None)
    assert 'File "app.py", line 5, in look' in done.out and "direct cause" in done.out
    assert "0123456789abcdefgh" not in done.text and "<string>" not in done.out
    assert "--- bot/a\nlooking for apples\n--- bot/b\nlooking for beans\n" in done.err


def test_pdb_stops_in_each_crash_until_it_is_quit(broken):
    broken.fixture("c", "corn", 1)
    script = "p q.upper()\nc\np q.upper()\nq\np q.upper()\n"
    done = broken.checkout.sh("goldentool", "run", "--pdb", input=script, code=None)
    assert "'APPLES'" in done.err and "'BEANS'" in done.err and "'CORN'" not in done.err
    assert "3 errors" in done.out


@pytest.mark.parametrize("flags", [("--watch", "--live"), ("-s", "-j", "2"), ("--pdb", "--outputs", "x")])
def test_flags_that_cannot_go_together_are_refused(broken, flags):
    assert flags[0] in broken("run", *flags, code=2).err


def test_a_saved_file_affects_the_fixtures_that_may_read_it(broken):
    for name, target in (("other", "python: other:run"), ("shell", "command: [cat]")):
        broken.write(f"golden/rulesets/{name}/ruleset.yaml", f"version: 1\ntarget:\n  {target}\n")
        broken.write(f"golden/rulesets/{name}/fixtures/x.yaml", "input: 1\nexpect: {output: 1}\n")
    groups, imports = select(Project.open(), []), {"bot": {"app.py"}, "other": {"other.py"}}

    def labels(path, errored=()):
        return [s.label for group in affected(groups, [path], imports, set(errored)) for s in group.subjects]

    assert labels(Subject("bot", "a").recording) == ["bot/a"]
    assert labels("golden/rulesets/bot/prompt.txt") == ["bot/a", "bot/b"]
    assert labels("other.py") == ["other/x", "shell/x"]
    assert labels("other.py", ["bot/b"]) == ["bot/b", "other/x", "shell/x"]
    assert len(labels("prompts/system.txt")) == len(labels("golden/goldentool.yaml")) == 4


def test_watch_runs_again_on_a_save_and_outlives_a_broken_file(broken):
    with pexpect.spawn(str(BIN / "goldentool"), ["run", "--watch"], encoding="utf-8", timeout=120) as watch:
        watch.expect_exact("Watching 2 fixtures, 2 failing")
        broken.write("app.py", "def run(q):\n    open('calls.log', 'a').write(q)\n    return 1\n")
        watch.expect_exact("Watching 2 fixtures, none failing")
        broken.beside("fixtures/b.yaml", "input: [")
        watch.expect_exact("not valid YAML")
        broken.fixture("b", "beans", 2)
        watch.expect_exact("Watching 2 fixtures, 1 failing: bot/b")
        watch.sendintr()
        watch.expect(pexpect.EOF)
    assert broken.checkout.read("calls.log").count("apples") == 1 and watch.exitstatus == 130
