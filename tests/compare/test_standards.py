"""JSON Schema's and JSONPath's regular expressions, which are not Python's."""

import pytest

from goldentool.compare.contracts import Schema
from goldentool.core.errors import BadFile
from goldentool.core.paths import find

DRAFT = {"$schema": "http://json-schema.org/draft-07/schema#"}


def fits(schema, value, other=None):
    return not Schema(schema, "s.json", lambda path: other).breaches(value)


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\d+$", "4471", "٤٤٧١"),
        (r"^\d+$", "4471", "4471\n"),
        (r"^\D$", "٤", "4"),
        (r"^[\w-.]+$", "a-b.c", "café"),
        (r"^[^\W_]+$", "ab", "é"),
        (r"^[\S\t]+$", "a\t\x85", "\ufeff"),
        (r"^\s$", "\ufeff", "\x1c"),
        (r"^\p{Letter}+\d$", "café1", "café٤"),
        (r"^\cJ\u{1F600}$", "\n😀", "\\cJ"),
        (r"^(?<a>x)\k<a>$", "xx", "xy"),
        (r"(?i)^café\w$", "CAFÉé", "cafe"),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(pattern, good, bad):
    keyed = {"patternProperties": {pattern: {"type": "integer"}}}
    for text, matches in ((good, True), (bad, False)):
        assert fits({"pattern": pattern}, text) is matches
        assert fits(DRAFT | {"$ref": "other.json"}, text, DRAFT | {"pattern": pattern}) is matches
        assert fits(keyed, {text: "no integer"}) is not matches
        assert fits(keyed | {"additionalProperties": False}, {text: 1}) is matches
        assert fits(keyed | {"unevaluatedProperties": False}, {text: 1}) is matches


def test_a_dot_and_a_boundary_are_javascripts_too():
    assert not fits({"pattern": "^a.b$"}, "a\rb")
    assert not fits({"pattern": r"é\b"}, "café")
    assert fits({"pattern": r"caf\b"}, "café")


def test_a_broken_pattern_is_the_schemas_fault():
    with pytest.raises(BadFile, match="not a JSON Schema"):
        fits({"pattern": "(a"}, "a")


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("$[?match(@, '.')]", ["\u2028", "."]),
        ("$[?search(@, '.')]", ["\u2028", "."]),
        ("$[?match(@, '[.]')]", ["."]),
        (r"$[?match(@, '\\.')]", ["."]),
        ("$[?match(@, '(?s).')]", ["\r", "\n", "\u2028", "."]),
    ],
)
def test_the_dot_of_a_jsonpath_filter_stops_at_either_line_break(path, found):
    assert [value for _, value in find(path, ["\r", "\n", "\u2028", "."])] == found
