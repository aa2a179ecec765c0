"""`edit` and `runs erase`, on many things under one rationale."""

import pytest

from tests.checkout import FIXTURE, RULESET, TICKET

OTHER = FIXTURE.replace("double-charge", "team/double-charge")


@pytest.fixture
def two(triage):
    triage(
        "add",
        "triage/team/double-charge",
        "--input",
        TICKET,
        "--output",
        {"next_action": "refund"},
        "-m",
        "a case",
    )
    triage.commit()
    return triage


@pytest.mark.parametrize("selectors", [["triage/*"], ["triage/double-charge", "triage/team", FIXTURE]])
def test_options_change_every_selected_fixture_or_none(two, selectors):
    assert "matches no fixture" in two.refuses("edit", *selectors, "triage/x", "--tag", "a", "-m", "by team")
    assert "2 audit entries" in two("edit", *selectors, "--tag", "billing", "-m", "by team").err
    assert two.load(FIXTURE)["tags"] == two.load(OTHER)["tags"] == ["billing"]
    two.replace(OTHER, "refund", "reply")
    assert "without a rationale" in two.refuses("edit", *selectors, "--tag", "b", "-m", "again", code=1)


def test_the_editor_opens_them_all_and_only_those_that_changed_get_an_entry(two):
    editor = {"GIT_EDITOR": "sed -i s/refund/reply/"}
    said = two("edit", "triage/*", "triage", "-m", "no more refunds", env=editor).err
    assert "2 audit entries" in said
    assert two.load(OTHER)["expect"] == {"output": {"next_action": "reply"}}
    assert RULESET not in two.git("status", "--porcelain").out
    broken = {"GIT_EDITOR": "sed -i s/^expect/expcet/"}
    assert "Your edit is kept in" in two.refuses("edit", "triage/*", "-m", "a slip", env=broken)


def test_many_runs_are_erased_or_none(two):
    two("run", code=None)
    runs = [row["run"] for row in two("runs", "list", "--format", "json").json["runs"]]
    assert len(runs) == 2
    assert "knows no run" in two.refuses("runs", "erase", *runs, "missing", "-m", "request 7")
    said = two("runs", "erase", *runs, runs[0], "-m", "request 7").out
    assert "the raw content of 2 runs" in said and said.count("Not reached") == 1
    assert [two.load(f"golden/erasures/{run}.yaml")["rationale"] for run in runs] == ["request 7"] * 2
