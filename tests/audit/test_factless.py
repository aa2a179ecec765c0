from tests.checkout import RULESET

LATE = "golden/rulesets/triage/fixtures/late.yaml"
WARNING = "triage/late $.summary: prose finds no fact, so"


def test_a_text_that_prose_cannot_guard_is_named_when_it_or_its_rule_is_written(triage):
    def add(name, summary):
        return triage(
            "add", f"triage/{name}", "--input", "1", "--output", {"summary": summary}, "-m", "a case"
        )

    def justified(path, **keys):
        triage.set(path, **keys)
        return triage("justify", "-m", "new rules").err

    assert "no fact" not in add("late", "The parcel is late").err
    assert WARNING in justified(RULESET, compare={"$.summary": "prose"})
    assert "triage/lost $.summary: prose finds no fact, so" in add("lost", "One parcel is lost").err
    assert "no fact" not in add("numbered", "Parcel 12 is lost").err

    assert WARNING in justified(LATE, compare={"$.summary": ["prose", "shape"]})
    assert "no fact" not in justified(LATE, compare={"$.summary": ["prose", "normalized"]})
    assert "no fact" not in justified(LATE, compare={"$.summary": {"prose": {"mention": ["late"]}}})
    assert "no fact" not in justified(LATE, compare=None, checks=[{"contains": "late"}])
