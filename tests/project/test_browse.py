"""list, show, log and status, and the selectors that they take."""

from tests.checkout import ANSWER, FIXTURE, RULESET


def test_selectors_name_rulesets_folders_globs_and_files_from_any_folder(triage):
    triage("new", "other")
    for name in ("triage/cards/a", "triage/cards/b", "other/a"):
        triage("add", name, "--input", 1, "--output", 2, "-m", "a case")

    def listed(*selectors, cwd="."):
        return [
            i["fixture"] for i in triage("list", *selectors, "--format", "json", cwd=cwd).json["fixtures"]
        ]

    cards, inside = ["triage/cards/a", "triage/cards/b"], "golden/rulesets/triage"
    assert listed() == ["other/a", *cards, "triage/double-charge"]
    assert listed("triage/cards") == listed("*/cards/*") == listed("fixtures/cards", cwd=inside) == cards
    assert listed(FIXTURE) == listed(FIXTURE, cwd=inside) == ["triage/double-charge"]
    assert listed("other", "triage/cards/a") == ["other/a", "triage/cards/a"]
    assert "did you mean triage/double-charge?" in triage.refuses("list", "triage/double-chrage")
    assert "there are: other, triage" in triage.refuses("list", "absent")
    assert "@vN or @active" in triage.refuses("list", "triage@1")


def test_show_prints_the_file_with_what_is_attached(triage):
    triage.write("a.txt", "four")
    triage("edit", FIXTURE, "--document", "a.txt", "-m", "attach")
    shown = triage("show", "triage/double-charge").out
    assert triage.read(FIXTURE) in shown
    assert "# document: a.txt, 4 bytes" in shown
    assert triage("show", FIXTURE, "--format", "json").json["shown"][0]["value"]["expect"]["output"] == ANSWER
    assert "# fixture: triage/double-charge" in triage("show", "triage").out
    assert "format: 1" in triage("show", "golden/goldentool.yaml").out


def test_the_log_is_newest_first_and_a_rationale_cannot_drive_the_terminal(triage):
    for number in range(4):
        triage("edit", FIXTURE, "--output", number, "-m", f"step {number}\x1b[2J")
    assert [entry["rationale"][:6] for entry in triage.entries(FIXTURE)][:4] == [
        f"step {n}" for n in (3, 2, 1, 0)
    ]
    text = triage("log", "triage").out
    assert "\x1b" not in text
    assert f"create {RULESET}" in text
    assert "matches nothing" in triage.refuses("log", "triage/absent")


def test_status_shows_the_rulesets_the_last_batch_and_what_needs_attention(triage):
    triage("run")
    triage.replace(FIXTURE, "refund", "reply")
    text = triage("status").out
    for part in ("triage  v1 working  1 fixture  python target", "1 passed", "changed without a rationale"):
        assert part in text
    triage.write(RULESET, "version: [")
    assert any(
        RULESET in notice["message"] for notice in triage("status", "--format", "json").json["notices"]
    )
