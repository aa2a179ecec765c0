import json

import pytest

from goldentool.store.project import Project
from goldentool.store.results import Results
from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET
from tests.pytest_plugin.session import run_pytest, statuses

FIXTURES = "golden/rulesets/triage/fixtures"
WRONG = ANSWER | {"next_action": "reply"}


def add(checkout, name, output=ANSWER, **keys):
    value = {"input": TICKET, "expect": {"output": output}} | keys
    checkout.write(f"{FIXTURES}/{name}.yaml", json.dumps(value).encode())


def last_batch(checkout):
    results = Results(Project(str(checkout.root)))
    return [(r.fixture, r.draw, r.status, r.fixture_status) for r in results.of_batch(results.batch().id)]


@pytest.fixture
def mixed(triage):
    add(triage, "changed", WRONG, tags=["billing", "skip", "two words"])
    add(triage, "build/crashes", input={"ticket": ""})
    add(triage, "known", WRONG, known_failure={"reason": "not mended yet", "until": "2999-01-01"})
    add(triage, "noted", checks=[{"contains": "sorry", "severity": "minor"}], ignore=["$.gone"])
    triage.write(".gitignore", "__pycache__\n")
    triage("justify", "-m", "more cases")
    triage.commit()
    return triage


def test_fixtures_get_the_verdicts_and_messages_of_the_command(mixed):
    printed = mixed("run", code=1).out
    by_command = last_batch(mixed)
    done, outcomes = run_pytest(mixed, "golden/", "--strict-markers", code=1)
    assert statuses(outcomes) == {
        "build/crashes": "failure",
        "changed": "failure",
        "double-charge": "passed",
        "known": "xfail",
        "noted": "passed",
    }
    assert outcomes["changed"][1].startswith("FAIL  triage/changed\n")
    assert outcomes["build/crashes"][1].startswith("ERROR  triage/build/crashes\n")
    assert outcomes["changed"][1] in printed
    assert outcomes["build/crashes"][1] in printed
    assert 'lacks "sorry"' in done.out
    assert "goldentool review" in done.out
    assert last_batch(mixed) == by_command
    assert set(run_pytest(mixed, "golden", "--lf", code=1)[1]) == {"build/crashes", "changed"}


def test_fixtures_are_selected_by_name_tag_and_path(mixed):
    marked = "golden and billing and tag_skip and two_words"
    assert statuses(run_pytest(mixed, "golden", "--strict-markers", "-m", marked, code=1)[1]) == {
        "changed": "failure"
    }
    assert set(run_pytest(mixed, "-k", "double", code=0, cwd="golden")[1]) == {"double-charge"}
    done, outcomes = run_pytest(mixed, FIXTURE, "--golden-repeat", "3", code=0)
    assert set(outcomes) == {"double-charge"}
    assert "3 of 3 passed" in done.out
    assert [row[:2] for row in last_batch(mixed)] == [("double-charge", draw) for draw in range(3)]


def test_a_bare_pytest_runs_no_fixture_and_loads_nothing(triage):
    triage.write("golden/rulesets/triage/documents/double-charge/test_attached.py", "raise SystemExit")
    triage.write(
        "test_own.py",
        """
        import sys

        def test_own():
            loaded = {name for name in sys.modules if name.startswith(("goldentool", "msgspec"))}
            assert loaded == {"goldentool", "goldentool.pytest_plugin", "goldentool.pytest_plugin.places"}
        """,
    )
    assert statuses(run_pytest(triage, code=0)[1]) == {"test_own": "passed"}
    triage.write("pytest.ini", "[pytest]\ntestpaths = golden\n")
    assert statuses(run_pytest(triage, code=0)[1]) == {"double-charge": "passed"}


def test_a_bad_file_is_an_error_with_its_line(triage):
    triage.write(f"{FIXTURES}/typo.yaml", "input: hi\nexpcet: {output: ho}\n")
    triage.write(f"{FIXTURES}/idle.yaml", "input: hi\n")
    done, _ = run_pytest(triage, "golden", code=2)
    assert f"{FIXTURES}/typo.yaml:2: unknown key 'expcet'" in done.out
    assert "nothing can fail this fixture" in done.out
    assert "Traceback" not in done.text


def test_outputs_made_elsewhere_need_no_target(triage):
    triage.set(RULESET, target=None)
    add(triage, "absent")
    triage.lines("out.jsonl", {"id": "double-charge", "output": ANSWER}, {"id": "stranger", "output": 1})
    done, outcomes = run_pytest(triage, "golden", "--golden-outputs=out.jsonl", code=1)
    assert statuses(outcomes) == {"absent": "failure", "double-charge": "passed"}
    assert "has no output for this fixture" in outcomes["absent"][1]
    assert "match no fixture: stranger" in done.out
    _, outcomes = run_pytest(triage, FIXTURE, "--golden-outputs=gone.jsonl", code=1)
    assert "gone.jsonl: cannot be read" in outcomes["double-charge"][1]
    assert "has no target" in run_pytest(triage, FIXTURE, code=1)[1]["double-charge"][1]
    assert "1 or more" in run_pytest(triage, FIXTURE, "--golden-repeat=0", code=4)[0].err


def test_an_erased_fixture_is_skipped(triage):
    run = triage("call", "triage", "--input", TICKET).out.strip()
    triage("add", "triage/real", "--from-run", run, "--sealed", "-m", "seen in use", "--yes")
    triage("runs", "erase", run, "-m", "asked for", "--yes")
    assert statuses(run_pytest(triage, "golden", code=0)[1]) == {"double-charge": "passed", "real": "skip"}


def test_workers_with_their_own_checkouts_give_the_batch_of_one_process(mixed, tmp_path):
    _, alone = run_pytest(mixed, "golden/", code=1)
    batch = last_batch(mixed)
    clones = [mixed.clone(tmp_path / name) for name in ("one", "two")]
    workers = [f"--tx=popen//chdir={clone.root}" for clone in clones]
    done, spread = run_pytest(mixed, "golden/", "--dist=load", "-v", *workers, code=1)
    assert "[gw0]" in done.out and "[gw1]" in done.out
    assert spread == alone
    assert last_batch(mixed) == batch
    assert len(Results(Project(str(mixed.root))).batches(limit=9)) == 2
    assert not any(list(clone.root.glob(".git/goldentool/runs/*")) for clone in clones)
    mixed("review", "--accept", "triage/changed", "-m", "refunds are right")
    assert mixed.load(f"{FIXTURES}/changed.yaml")["expect"]["output"] == ANSWER
    again = mixed.report("--failed", code=1)["fixtures"]
    assert {f["fixture"]: f["status"] for f in again} == {
        "triage/build/crashes": "error",
        "triage/changed": "passed",
    }


def test_a_pass_from_a_worker_with_another_fixture_is_an_error(triage, tmp_path):
    clone = triage.clone(tmp_path / "behind")
    triage.set(FIXTURE, expect={"output": WRONG})
    _, outcomes = run_pytest(triage, FIXTURE, "--dist=load", f"--tx=popen//chdir={clone.root}", code=1)
    assert "has another version of this fixture" in outcomes["double-charge"][1]
    assert last_batch(triage) == [("double-charge", 0, "error", "error")]


def test_fixtures_with_a_set_up_take_turns(triage, tmp_path):
    log = tmp_path / "log"
    begin, end = f"echo in $PYTEST_XDIST_WORKER >> {log}; sleep 0.3", f"echo out >> {log}"
    triage.set(RULESET, setup=["sh", "-c", begin], teardown=["sh", "-c", end])
    for number in range(5):
        add(triage, f"case-{number}")
    run_pytest(triage, "golden", "-n", "2", code=0)
    lines = log.read_text().splitlines()
    assert [line.split()[0] for line in lines] == ["in", "out"] * 6
    assert set(lines) == {"in gw0", "in gw1", "out"}
