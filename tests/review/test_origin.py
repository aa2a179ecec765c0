"""Expectations that were recorded from a run, and those that a person decided."""

import pytest

from goldentool.review import decisions
from goldentool.review.agenda import Agenda
from goldentool.store.project import Project
from tests.checkout import ANSWER, FIXTURE, TICKET

CALLED = "golden/rulesets/triage/fixtures/called.yaml"
OLD = "golden/rulesets/triage/fixtures/old.yaml"
OTHER = ANSWER | {"next_action": "reply"}


def origins(repo):
    return [repo.load(path).get("origin") for path in (FIXTURE, CALLED, OLD)]


@pytest.fixture
def three(triage, set_up_once):
    """One that was typed, one that the target gave, and one from before there were marks."""

    def add():
        triage("add", "triage/called", "--input", TICKET, "--call", "--yes", "-m", "as it is today")
        triage.write(OLD, triage.read(CALLED).replace("origin: recorded\n", ""))
        triage("justify", "-m", "kept from long ago")
        triage.commit()

    return set_up_once(triage, "three origins", add)


def fail_all(repo):
    rows = ({"id": name, "output": OTHER} for name in ("double-charge", "called", "old"))
    return repo("run", "--outputs", repo.lines("../outputs.jsonl", *rows), code=1)


def test_they_are_marked_and_counted_apart_in_reports_and_requests(three):
    assert origins(three) == ["decided", "recorded", None]
    counts = {"decided": 1, "recorded": 1, "unmarked": 1}
    report = three.report()
    assert report["expectations"] == counts
    assert [fixture.get("origin") for fixture in report["fixtures"]] == ["recorded", "decided", None]
    for form in ("text", "markdown", "html"):
        assert "1 decided, 1 recorded, 1 unmarked" in three("report", "--format", form).out
    three("request", "triage", "-m", "ready")
    assert three.load("golden/rulesets/triage/versions/v1.yaml")["expectations"] == counts
    assert "1 decided (1 failing), 1 recorded (1 failing)" in fail_all(three).out


def test_correcting_one_decides_it_and_an_unmarked_one_waits_to_be_marked(three):
    three("edit", "triage/called", "--output", ANSWER, "--tag", "same", "-m", "nothing new is expected")
    three("edit", "triage/old", "--output", OTHER, "-m", "no refund")
    assert origins(three) == ["decided", "recorded", None]
    three("edit", "triage/called", "-m", "no refund", env={"EDITOR": "sed -i s/refund/reply/"})
    three("edit", "triage/old", "--origin", "decided", "-m", "Finance says so")
    assert origins(three) == ["decided"] * 3
    assert "weakened" not in three("diff").out


@pytest.mark.parametrize("command", [("accept", "--yes"), ("review", "--accept", "triage")])
def test_bulk_acceptance_skips_a_decided_one_and_taking_it_by_name_is_a_weakening(three, command):
    fail_all(three)
    said = three(*command, "-m", "replies now").err
    assert "triage/double-charge" in said and "a person decided" in said
    assert [three.load(path)["expect"]["output"] for path in (FIXTURE, CALLED, OLD)] == [ANSWER, OTHER, OTHER]
    three.commit()

    by_name = [word for word in command if word != "triage"]
    three(*by_name, "triage/double-charge", "-m", "Finance changed its mind")
    assert origins(three) == ["recorded", "recorded", None]
    [change] = three("diff", "--format", "json").json["changes"]
    assert [weakening["kind"] for weakening in change["weakened"]] == ["decision_replaced"]


def test_a_review_takes_a_decided_one_only_by_itself(three):
    fail_all(three)
    project = Project.open(str(three.root))
    agenda = Agenda(project, decisions.failures(project, []))
    assert agenda.accept([0, 1, 2]) == [0, 2] and agenda.accept([1]) == [1]


def test_an_import_is_recorded_unless_its_file_says_what_is_expected(triage):
    rows = {"id": "ran", "input": 1, "output": 2}, {"id": "said", "input": 1, "expect": {"output": 2}}
    triage("import", "triage", triage.lines("../runs.jsonl", *rows), "-m", "from the log")
    marks = [triage.load(FIXTURE.replace("double-charge", name))["origin"] for name in ("ran", "said")]
    assert marks == ["recorded", "decided"]
