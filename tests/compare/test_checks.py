import msgspec
import pytest

from goldentool.compare.check import findings_of
from goldentool.compare.contracts import Schema
from goldentool.compare.evidence import Evidence
from goldentool.core import patterns
from goldentool.core.checks import CheckEntry
from goldentool.core.errors import BadFile, NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.typed import Misfit, parse

OUTPUT = {"summary": 'Refund "4471" and 9920', "tags": ["a", "b"], "n": 2, "note": None}
TOOLS = [
    ToolCall("find", {"id": 1}, '{"card_number": "x"}'),
    ToolCall("find", {"id": 2}, "Error: none"),
    ToolCall("refund", {"id": 2, "n": 5}),
]
ORDER = {"path": "$.summary", "pattern": r"\b\d{4}\b"}


class World:
    folder = property(lambda self: self)

    def get(self, source):
        return Schema(source, "schema.json", {}.__getitem__)


def findings(check, output=OUTPUT):
    return findings_of(parse(check, CheckEntry), Evidence("in", Outcome(output, tools=TOOLS), World()))


@pytest.mark.parametrize(
    ("check", "holds"),
    [
        ({"fact": ORDER | {"equals": "4471"}}, True),
        ({"fact": ORDER | {"equals": 4471}}, True),
        ({"fact": ORDER | {"equals": "4471", "only": True}}, False),
        ({"fact": ORDER | {"equals": "1234", "absent": True}}, True),
        ({"fact": ORDER | {"absent": True}}, False),
        ({"fact": {"pattern": r"INV-(\d+)"}}, False),
        ({"fact": {"path": "$.n", "equals": 2}}, True),
        ({"fact": {"path": "$.n", "equals": "2"}}, False),
        ({"fact": {"path": "$.note"}}, False),
        ({"fact": {"path": "$.gone", "equals": None}}, False),
        ({"contains": '"4471"'}, True),
        ({"contains": "summary"}, False),
        ({"contains": ["Refund", "oops"]}, False),
        ({"contains": {"any": ["REFUND", "oops"], "ignore_case": True}}, True),
        ({"contains": {"path": "$.tags", "value": "b"}}, True),
        ({"contains": {"path": "$.gone", "text": "a"}}, False),
        ({"matches": {"path": "$.tags[*]", "pattern": "^[ab]$"}}, True),
        ({"matches": {"path": "$.tags[*]", "pattern": "^a$"}}, False),
        ({"schema": {"required": ["n"]}}, True),
        ({"schema": {"path": "$.n", "schema": {"type": "string"}}}, False),
        ({"length": {"path": "$.tags", "min": 2, "max": 2}}, True),
        ({"length": {"path": "$.summary", "max": 3, "unit": "words"}}, False),
        ({"length": {"path": "$.n", "max": 3}}, False),
        ({"forbidden_fields": ["CARD_*"]}, False),
        ({"forbidden_fields": ["ssn", "$.id"]}, True),
        ({"tool_called": "ref*"}, True),
        ({"tool_called": {"name": "find", "times": 1}}, False),
        ({"tool_called": {"name": "refund", "args": {"n": 5}}}, True),
        ({"tool_called": {"name": "delete", "max": 0}}, True),
        ({"tool_order": ["find", "refund"]}, True),
        ({"tool_order": ["refund", "find"]}, False),
        ({"tool_order": {"before": "find", "after": "refund", "same": ["id"]}}, False),
    ],
)
def test_exactly_one_of_a_check_and_its_negation_passes(check, holds):
    forms = check, {"not": check}, {"not": {"not": check}}
    assert [not any(finding.fails for finding in findings(form)) for form in forms] == [
        holds,
        not holds,
        holds,
    ]


def test_a_negative_check_on_a_misspelt_path_says_so():
    for check in (
        {"not": {"contains": {"path": "$.sumary", "text": "a"}}},
        {"fact": {"path": "$.sumary", "pattern": "a", "absent": True}},
    ):
        assert [(f.severity, f.path) for f in findings(check)] == [("minor", "$.sumary")]
    assert findings({"fact": {"path": "$.secret", "absent": True}}) == []


def test_a_fact_that_is_not_found_fails_with_no_actual():
    [finding] = findings(
        {"name": "order", "severity": "critical", "fact": ORDER | {"equals": "4471"}}, {"summary": "x"}
    )
    shown = msgspec.to_builtins(finding)
    assert "actual" not in shown
    wanted = {
        "kind": "violation",
        "technique": "fact",
        "in": "output",
        "path": "$.summary",
        "expected": "4471",
    }
    assert shown.items() >= (wanted | {"severity": "critical", "requirement": "order"}).items()


@pytest.mark.parametrize(
    "check",
    [
        {},
        {"contains": ""},
        {"length": {"min": 0}},
        {"schema": {}},
        {"matches": "("},
        {"contains": "a", "matches": "a"},
    ],
)
def test_a_check_that_could_not_work_is_refused(check):
    with pytest.raises(Misfit):
        parse(check, CheckEntry)


@pytest.mark.parametrize(
    "check",
    [
        {"not": {"matches": "^(a|aa)+$"}},
        {"schema": {"pattern": "^(a|aa)+(?=b)$"}},
        {"fact": {"path": "$[?match(@, '(a|aa)+')]"}},
    ],
)
def test_a_runaway_pattern_is_an_error_even_under_not(check, monkeypatch):
    monkeypatch.setattr(patterns, "PATTERN_SECONDS", 0.05)
    text = "a" * 80 + "!"
    with pytest.raises(NoVerdict, match="ran for over"):
        findings(check, [text] if "fact" in check else text)


def test_a_schema_reads_its_refs_from_the_repository_and_never_the_network():
    files = {"app/defs.json": {"$defs": {"id": {"type": "integer"}}}}
    schema = Schema(
        {"properties": {"id": {"$ref": "../defs.json#/$defs/id"}}}, "app/api/out.json", files.__getitem__
    )
    assert schema.breaches({"id": 2**70}) == []
    assert [breach.location for breach in schema.breaches({"id": "1"})] == [("id",)]
    assert schema.files == {"app/api/out.json", "app/defs.json"}
    with pytest.raises(BadFile, match="is not fetched"):
        Schema({"$ref": "https://schemas.invalid/x.json"}, "out.json", files.__getitem__).breaches(1)
    with pytest.raises(BadFile, match="not a JSON Schema"):
        Schema({"type": "strng"}, "out.json", files.__getitem__)
