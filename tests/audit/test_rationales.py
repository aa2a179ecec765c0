"""A rationale says something: no placeholder, and what the team asks for."""

import re

import pytest

from goldentool.core.audit import is_placeholder
from tests.checkout import FIXTURE, SOURCE

CONFIG = "golden/goldentool.yaml"
TAG = "edit", "triage/double-charge", "--tag", "billing", "-m"


def require_tickets(repo):
    repo.set(CONFIG, rationale={"pattern": r"^SHOP-\d+"})
    repo("justify", "-m", "SHOP-1 every change names its ticket")
    repo.commit()


def test_a_placeholder_is_refused_and_a_short_reason_is_not(triage):
    for text in ("why this changed", " Why this  changed. ", "REASON"):
        assert "is goldentool's placeholder" in triage.refuses(*TAG, text)
    triage(*TAG, "typo")


def test_every_placeholder_that_is_printed_is_known():
    sources = "".join(path.read_text() for path in (SOURCE / "goldentool").rglob("*.py"))
    printed = set(re.findall(r'(?:-m |--golden-update=)"((?:why|[A-Z]+\b)[^"\\]*)', sources))
    assert len(printed) > 3
    assert [text for text in printed if not is_placeholder(text)] == []


def test_a_placeholder_that_was_accepted_once_still_verifies(triage):
    triage(*TAG, "soon vague")
    (entry,) = triage.git("diff", "--cached", "--name-only", "--diff-filter=A").out.split()
    triage.replace(entry, "soon vague", "why this changed")
    triage.commit()
    assert "has a placeholder for a rationale" in triage.notices("--base", "HEAD~1")
    assert "placeholder" not in triage.notices()


def test_commands_hold_a_rationale_to_the_pattern_and_older_entries_stand(triage):
    require_tickets(triage)
    assert r"must match ^SHOP-\d+" in triage.refuses(*TAG, "group by team")
    assert "must match" in triage.refuses("new", "other")
    assert "must match" in triage.refuses("add", "triage/a", "--input", 1, "--call", "-m", "no ticket")
    triage(*TAG, "SHOP-2 group by team")
    triage.commit()
    triage("verify", "--base", "HEAD~2")
    triage("verify", "--base", "HEAD~1")


@pytest.mark.parametrize("how", ["cut earlier", "dropped the pattern"])
def test_the_base_holds_a_branch_to_its_pattern_and_justify_adds_the_ticket(triage, how):
    triage.git("branch", "topic")
    require_tickets(triage)
    triage.git("switch", "-q", "topic")
    if how == "dropped the pattern":
        triage.git("merge", "main")
        triage.set(CONFIG, rationale=None)
        triage("justify", "-m", "SHOP-3 no more tickets")
    triage(*TAG, "group by team")
    triage.commit()
    assert "does not match" in triage.notices("--base", "main", code=1)
    assert "must match" in triage.refuses("justify", "--base", "main", "-m", "still no ticket")
    triage("justify", "--base", "main", "-m", "SHOP-2")
    triage.commit()
    triage("verify", "--base", "main")
    rationales = [entry["rationale"] for entry in triage.entries("triage/double-charge")]
    assert rationales == ["SHOP-2\ngroup by team", "the first case"]


def test_the_hook_asks_no_ticket_of_entries_that_main_has(triage):
    triage.git("switch", "-qc", "topic")
    require_tickets(triage)
    triage.git("switch", "-q", "main")
    triage(*TAG, "group by team")
    triage.commit()
    triage.git("switch", "-q", "topic")
    triage.git("merge", "--no-commit", "main")
    triage.replace(FIXTURE, "refund", "reply")
    triage("justify", "-m", "SHOP-2 policy")
    triage("hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"})
    assert triage.entries("triage/double-charge")[1]["rationale"] == "group by team"


def test_a_bad_pattern_is_named(triage):
    triage.set(CONFIG, rationale={"pattern": "SHOP-("})
    assert "is not a regular expression" in triage.refuses("justify", "-m", "tickets")
