import html
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from goldentool.core import markdown, words
from goldentool.core.plain import Paint, one_line
from goldentool.core.values import equal
from goldentool.diff.changes import Diff, FieldChange, Reason, SubjectChange, Weakening
from goldentool.diff.content import fixture_differences
from goldentool.diff.formats.json import diff_json
from goldentool.diff.formats.markdown import diff_markdown
from goldentool.diff.formats.text import diff_text
from goldentool.diff.masking import publishable
from goldentool.diff.values import aligned_edits

KEYS = st.sampled_from(["input", "expect", "output", "tools", "name", "checks", "compare", "source", "vault"])
MISSHAPEN = st.recursive(
    st.sampled_from([None, True, 1, 2**70, "", "a", "some words to compare"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = (
    "<script>x</script> `a` ``` | @someone #12 [red] [a](b) **b** ~~s~~ \x1b[31m\n::error::x\n# h\n/merge"
)
PARTS = [*MARKUP.split(" "), *"\\`*_[]()<>&|~$#!-+=:/.1a ", "&amp;", "www.a.b", "https://a.b", ":tada:"]


def change(name, *differences, why="because", **keys):
    reasons = [Reason(why, "Author <author@example.com>", "")] if why else []
    keys |= {"differences": list(differences), "reasons": reasons, "unexplained": not why}
    return SubjectChange(subject=name, kind="fixture", action="changed", file=name, **keys)


def outside_code(page):
    return html.unescape(re.sub(r"<code>.*?</code>", " ", page))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=6).map("".join).filter(str.strip))
def test_escaped_text_renders_as_itself_alone_and_in_a_table(original):
    prose = " ".join(one_line(original.replace("\n", " ")).split())
    for escaped, wanted in ((markdown.text(original), prose), (markdown.code(original), one_line(original))):
        alone = re.fullmatch(r"<p>(.*)</p>\n", GITHUB.render(escaped))[1]
        (cell,) = re.findall(r"<td>(.*)</td>", GITHUB.render(f"| h |\n| - |\n| {escaped} |"))
        for page in (alone, cell):
            assert set(re.findall(r"</?(\w+)", page)) <= {"code"}
            assert html.unescape(re.sub("</?code>", "", page)) == wanted
            assert not re.search(r"@\w|#\d|://|:tada:", outside_code(page))


def test_markup_in_a_fixture_or_a_rationale_stays_text_in_every_format():
    differences = [
        FieldChange("output", MARKUP, f"some words {MARKUP} stay", f"other words {MARKUP} stay {MARKUP}"),
        FieldChange("output", "$.a", [MARKUP], {MARKUP: 1}),
    ]
    extras = {"weakened": [Weakening("ignored", MARKUP, MARKUP)], "drift": [MARKUP], "problem": MARKUP}
    diff = Diff(MARKUP, "b", [change(MARKUP, *differences, why=MARKUP, **extras)])
    page = GITHUB.render(diff_markdown(diff))
    ours = {"h2", "h3", "p", "ul", "li", "code", "strong", "blockquote", "del", "ins"}
    assert set(re.findall(r"</?(\w+)", page)) <= ours
    assert "&lt;script&gt;" in page and "@someone" in page and "@someone" not in outside_code(page)
    for shown in (diff_text(diff, Paint()), diff_markdown(diff), diff_json(diff)):
        assert "\x1b" not in shown and not re.search(r"^\s*(::|/merge$)", shown.replace(" /merge", ""), re.M)
    assert "[red]" in diff_text(diff, Paint(True))
    assert json.loads(diff_json(diff))["changes"][0]["reasons"][0]["rationale"] == MARKUP


def test_the_same_change_on_many_fixtures_is_shown_once():
    same, weak = (
        FieldChange("output", "$.schema", "one", "two"),
        [Weakening("ignored", "$.id", "is now ignored")],
    )
    changes = [change(f"r/{n}", same, weakened=weak) for n in range(200)]
    changes[5] = change("r/5", same, FieldChange("output", "$.own", 1, 2), why=None, weakened=weak)
    for shown in (diff_text(Diff("a", "b", changes), Paint()), diff_markdown(Diff("a", "b", changes))):
        assert [shown.count(part) for part in ("$.schema", "$.id", "$.own", "200 fixtures")] == [1, 1, 1, 2]
        assert shown.index("$.id") < shown.index("$.schema") and re.search(r"NO RATIONALE\W+on r/5", shown)


def test_markdown_fits_one_comment_keeps_the_weakened_and_counts_the_rest():
    changes = [
        change(f"r/{n}", FieldChange("output", "$.a", f"é<{n}" * 40, n), why=f"w{n}") for n in range(2000)
    ]
    huge = [FieldChange("output", f"$.f{n}", "< a > b " * 300, f"| {n} | d " * 300) for n in range(40)]
    changes += [change("r/last", weakened=[Weakening("deleted", "", "fixture deleted")])]
    changes += [change("r/huge", *huge, why=None)]
    shown = diff_markdown(Diff("a", "b", changes))
    assert 50_000 < len(shown.encode()) <= 65_536 - 100
    assert shown.index("r/last") < shown.index("r/huge") < shown.index("r/0")
    left_out = int(re.search(r"details of (\d+) changes\*\*, with 0 weakened", shown)[1])
    assert left_out + len(re.findall(r"`r/\d+`", shown)) == 2000


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(*[st.text("ab .\n", max_size=40)] * 2, st.sampled_from([0, 20, 250_000]))
def test_a_word_diff_holds_both_texts(old, new, most_pairs):
    usual, words._MOST_PAIRS = words._MOST_PAIRS, most_pairs
    try:
        pieces = words.word_diff(old, new)
    finally:
        words._MOST_PAIRS = usual
    assert "".join(text for state, text in pieces if state != "added") == old
    assert "".join(text for state, text in pieces if state != "removed") == new


def test_a_long_text_shows_only_the_surroundings_of_its_changes():
    old = "".join(f"Rule {n} says that refunds take 30 days.\n" for n in range(3000))
    new = old.replace("Rule 10 says", "Rule 10 denies").replace(
        "2900 says that refunds", "2900 says that returns"
    )
    pieces = words.word_diff(old, new)
    assert [text for state, text in pieces if state != "same"] == ["says", "denies", "refunds", "returns"]
    assert sum(len(text) for _, text in pieces) < 300


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(MISSHAPEN, MISSHAPEN)
def test_a_file_of_any_shape_is_described_in_every_format(old, new):
    differences = list(fixture_differences(old, new))
    assert bool(list(aligned_edits(old, new))) != equal(old, new)
    diff = Diff("a", "b", [publishable(change("r/x", *differences))])
    assert len(json.loads(diff_json(diff))["changes"][0]["differences"]) == len(differences)
    assert all("r/x" in shown for shown in (diff_text(diff, Paint()), diff_markdown(diff)))
