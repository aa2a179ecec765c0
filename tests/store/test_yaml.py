import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from goldentool.core.digest import canonical
from goldentool.core.errors import BadFile
from goldentool.core.fixture import FixtureFile
from goldentool.store.yaml.editing import update
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.typed import convert
from goldentool.store.yaml.writing import dump, flow
from tests.strategies import json_values, objects

SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def read(text):
    return parse_file(text if isinstance(text, bytes) else text.encode(), "f.yaml")


def fault(text):
    with pytest.raises(BadFile) as caught:
        convert(read(text), FixtureFile, "f.yaml", text.encode())
    return str(caught.value)


@SEEDED
@given(json_values)
def test_any_value_reads_back_equal_in_both_libraries(value):
    data = dump({"v": value})
    assert canonical(read(data)) == canonical({"v": value})
    assert canonical(YAML(typ="safe", pure=True).load(data)) == canonical({"v": value})


@SEEDED
@given(json_values)
def test_written_text_survives_whitespace_hooks_and_crlf(value):
    data = dump({"v": value})
    trimmed = b"\n".join(line.rstrip() for line in data.split(b"\n")).rstrip(b"\n") + b"\n"
    assert trimmed == data
    assert canonical(read(data.replace(b"\n", b"\r\n"))) == canonical({"v": value})


@SEEDED
@given(objects, objects, st.booleans())
def test_an_edit_gives_the_new_value_and_keeps_what_is_around_it(old, new, in_flow):
    body = f"v: {flow(old)}\n".encode() if in_flow else dump({"v": old})
    data = b"# top\nfirst:   1  # one\n" + body + b"# tail\nlast: [a,   b]\n"
    edited = update(data, {"first": 1, "v": new, "last": ["a", "b"]}, "f.yaml")
    assert read(edited) == {"first": 1, "v": new, "last": ["a", "b"]}
    assert edited.startswith(b"# top\nfirst:   1  # one\n")
    assert edited.endswith(b"# tail\nlast: [a,   b]\n")


@pytest.mark.parametrize(
    "text", ["a\r\nb", "a  \nb", "hi\n\n", " x\ny", "NO", "12:30", "2024-01-02", "k" * 2000]
)
def test_awkward_text_stays_that_text(text):
    assert read(dump({text: text})) == {text: text}


def test_bare_words_and_dates_stay_strings_after_a_rewrite():
    data = b"a: NO\nb: 12:30\nc: 2024-01-02\nd: 1\n"
    assert update(data, read(data) | {"d": 2}, "f.yaml") == b"a: NO\nb: 12:30\nc: 2024-01-02\nd: 2\n"
    assert read(data) == {"a": "NO", "b": "12:30", "c": "2024-01-02", "d": 1}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_outputs_lines_change(newline):
    text = f"\ufeff# why\ninput: {'x ' * 100}y\nexpect:\n    output:\n        a: 1   # keep\n        b:\n"
    data = text.replace("\n", newline).encode()
    value = read(data)
    value["expect"]["output"] = {"a": "two\nlines", "b": 5, "c": [1]}
    changed = "a: |-   # keep\n          two\n          lines\n        b: 5\n        c:\n          - 1\n"
    expected = text.replace("a: 1   # keep\n        b:\n", changed)
    assert update(data, value, "f.yaml") == expected.replace("\n", newline).encode()


def test_an_alias_keeps_its_value_when_its_anchor_is_edited():
    assert read(update(b"a: &x {n: 1}\nb: *x\n", {"a": {"n": 2}, "b": {"n": 1}}, "f.yaml"))["b"] == {"n": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("input: 1\nchecks: []\nchecks: []\n", "f.yaml:3: the key 'checks' appears twice"),
        ("input: 1\nexpct: {}\n", "f.yaml:2: unknown key 'expct'; did you mean 'expect'?"),
        (
            "input: 1\ncompare:\n  $.a: exact\n  $.b: prse\n",
            "f.yaml:4: $.compare['$.b']: unknown value 'prse'",
        ),
        (
            "input: 1\nchecks:\n  - fact: {patern: x}\n",
            "f.yaml:3: $.checks[0].fact: unknown key 'patern'; did",
        ),
        ("input: 1\nignore: [$.a[0]]\n", "put paths and globs in quotes"),
        ("input: 1\ncompare_tools: {free: [*_search]}\n", "put paths and globs in quotes"),
        ("input: 1\nignore: [summary]\n", "did you mean '$.summary'?"),
        ("input: !secret x\n", "f.yaml:1: the tag !secret is not supported"),
        ("input:\n  a: &x {b: 1}\n  c: {<<: *x}\n", "f.yaml:3: YAML 1.2 has no merge key"),
        ("input: 1\n---\ninput: 2\n", "f.yaml:2: holds a second document"),
        ("input:\n  200: ok\n", "the key 200 is not text"),
        ("input: .nan\n", "not a JSON number"),
        ("input: 1_000\n", "a number to some YAML readers"),
        ("input: " + "[" * 150 + "]" * 150, "nested more than 100 levels"),
        ("<<<<<<< HEAD\ninput: 1\n=======\ninput: 2\n>>>>>>> b\n", "f.yaml:1: holds an unresolved merge"),
        ("", "is empty"),
        ('input: 1\nchecks: [{matches: "\\b1"}]\n', "put the pattern in single quotes"),
        ('input: 1\nchecks: [{matches: "\\d"}]\n', "holds a backslash in single quotes"),
        ("input: 1\nknown_failure: {reason: x, until: 31/12/2027}\n", "write the date as YYYY-MM-DD"),
        ("tags: []\ninput:\u00a01\nexpect: {}\n", "f.yaml:2: not valid YAML: a no-break space"),
    ],
)
def test_a_bad_file_gets_its_place_and_cause(text, message):
    assert message in fault(text)


def test_alias_expansion_is_bounded():
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    assert "alias" in fault("a0: &a0 [x]\n" + levels).lower()


def test_utf16_is_named_as_the_cause():
    with pytest.raises(BadFile, match="not UTF-8"):
        read("input: 1".encode("utf-16"))
