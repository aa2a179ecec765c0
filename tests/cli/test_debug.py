import re
import sys

import pytest

from tests.checkout import ANSWER, FIXTURE, TICKET

GIT_LINE = re.compile(r"(?m)^debug: +\d+ ms  goldentool\.git\.log: git rev-parse .*: exit 0 in \d+ ms$")


@pytest.mark.parametrize(
    ("command", "variable"),
    [
        ("--debug list", ""),
        ("list --debug", ""),
        ("signers list --debug", ""),
        ("--debug list --debug", "1"),
        ("list", "1"),
        ("--debug hook pre-push origin url", ""),
        ("hook pre-commit --debug", ""),
    ],
)
def test_git_commands_are_logged_once_with_their_time(triage, command, variable):
    # Only in a new interpreter is `logging` not yet imported when the hook starts.
    done = triage(*command.split(), env={"GOLDENTOOL_DEBUG": variable}, process="hook" in command)
    assert GIT_LINE.search(done.err)
    assert done.err.count("--show-toplevel") == 1
    assert "debug:" not in done.out


@pytest.mark.parametrize("variable", ["", "0"])
def test_nothing_is_logged_unless_it_is_asked_for(triage, variable):
    assert triage("list", env={"GOLDENTOOL_DEBUG": variable}).err == ""


def test_the_word_as_an_options_value_is_only_a_value(triage):
    done = triage("edit", "triage/double-charge", "--ignore", "$.summary", "-m", "--debug")
    assert "debug:" not in done.err
    assert triage.entries("triage/double-charge")[0]["rationale"] == "--debug"


def test_the_variable_reaches_a_hook_that_git_starts(hooked):
    hooked.replace(FIXTURE, "refund", "reply")
    done = hooked.git("commit", "-qam", "change", env={"GOLDENTOOL_DEBUG": "1"}, code=1)
    assert "git write-tree: exit 0" in done.text


def test_a_change_is_logged_and_none_of_its_values(triage):
    made = triage("--debug", "call", "triage", "--input", '{"ticket": "order 4471"}')
    run = triage("runs", "list", "--format", "json").json["runs"][0]["run"]
    saved = triage("--debug", "add", "triage/b", "--from-run", run, "--sealed", "--yes", "-m", "x")
    log = "\n".join(re.findall(r"(?m)^debug:.*", made.err + saved.err + triage("--debug", "run").err))
    assert "changing 2 files" in log
    assert "update-index" in log
    assert "hash-object" in log
    assert not any(text in log for text in ("order 4471", TICKET["ticket"], ANSWER["summary"]))


def test_an_error_comes_with_its_traceback_and_that_of_its_cause(triage):
    triage.write(FIXTURE, "input: [swordfish\n")
    plain, done = triage("list", code=2), triage("--debug", "list", code=2)
    log, _, message = done.err.partition("\nerror: ")
    assert "error: " + message == plain.err
    assert re.search(r'BadFile was raised at\n +File ".*boundary.py", line \d+, in guarded', log)
    assert log.count("was raised at") > 1
    assert "swordfish" not in log


@pytest.mark.parametrize(
    "url",
    ["file://me:hunter2@{}", "file://{}?token=hunter2", "file://me:a/b@hunter2@{}", "file://{}/hunter2"],
)
def test_no_part_of_a_url_is_logged(triage, tmp_path, url):
    done = triage("--debug", "vault", "pull", url.format(tmp_path / "absent"), code=2)
    log = done.err.partition("\nerror: ")[0]
    assert "ls-remote -- URL: exit 128" in log
    assert "hunter2" not in log


def test_the_log_cannot_act_on_a_terminal_or_a_ci_runner(triage):
    done = triage("--debug", "verify", "--base", "a\x1b[2Jb\n::error::c", code=2)
    assert "--end-of-options a\\x1b[2Jb\n" in done.err
    assert "\x1b" not in done.err
    assert not re.search(r"(?m)^\s*::", done.err)


def test_the_quick_path_of_the_hook_does_not_import_logging(triage):
    triage.write("app.py", "")
    triage.git("add", "app.py")
    done = triage.sh(sys.executable, "-X", "importtime", "-m", "goldentool", "hook", "pre-commit")
    loaded = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "goldentool.git.log" in loaded
    assert "logging" not in loaded


def test_the_library_configures_nothing_and_logs_to_its_users_handlers(triage):
    program = """if True:
        import logging, goldentool, goldentool.cli.app
        goldentool.load_ruleset("triage")
        ours = logging.getLogger("goldentool")
        assert not ours.handlers and not ours.level and not logging.root.handlers
        logging.basicConfig(level=logging.DEBUG)
        goldentool.load_ruleset("triage")
    """
    assert triage.sh(sys.executable, "-c", program).err.startswith("DEBUG:goldentool.git.log:git rev-parse")
