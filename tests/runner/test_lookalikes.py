"""An output that is shaped like an earlier one gets the verdict and the warnings that it would get alone."""

import pytest

from goldentool.runner.lookalikes import Lookalikes

OUTPUTS = [
    {"total": 5, "note": "Fine"},
    {"total": 0.5, "note": "Sorry"},
    {"total": 0.25, "note": "sorry"},
    {"total": 7.5, "note": '{"secret": 1}'},
    {"totl": 5, "note": "Fine"},
    {"total": 5, "note": "注文は返金されました" * 3},
    {"items": [{"n": 1}]},
    {"items": [{"n": 2}]},
    "Plain text",
    '{"total": 1}',
]


@pytest.mark.parametrize(
    "rules",
    [
        {"ignore": ["$.note", "$.gone"], "checks": [{"matches": {"path": "$.total", "pattern": "5"}}]},
        {"compare": {"$.total": {"within": 1}}},
        {"compare": {"$.total": {"one_of": [5, 0.5]}}},
        {"compare": {"$.items[?@.n == 2]": "shape"}},
        {"checks": [{"not": {"contains": {"path": "$.note", "text": "sorry"}}}]},
        {"checks": [{"length": {"path": "$.note", "max": 5, "unit": "words"}}]},
        {"checks": [{"forbidden_fields": ["$.secrt"]}], "ignore": ["$.note", "$['note']"]},
    ],
)
def test_remembering_changes_no_report(lab, monkeypatch, rules):
    lab.ruleset(**rules)
    for number, output in enumerate(OUTPUTS * 2):
        lab.fixture(
            f"f{number:02}", number, output, **({"checks": [{"contains": "x"}]} if number > 18 else {})
        )
    rows = ({"id": f"f{number:02}", "output": output} for number, output in enumerate(OUTPUTS * 2))
    lab.checkout.lines("../outputs.jsonl", *rows)

    def report():
        made = lab.checkout.report("--outputs", "../outputs.jsonl", code=1)
        return made.get("warnings"), [(r["status"], r["findings"]) for r in made["results"]]

    remembering = report()
    monkeypatch.setattr(Lookalikes, "key", lambda *_: None)
    assert report() == remembering
