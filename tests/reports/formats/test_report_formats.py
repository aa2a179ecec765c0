import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from goldentool.reports.formats import FORMATS, Context, render_report
from goldentool.reports.formats.annotations import annotations
from tests.reports.formats.reports import (
    AWKWARD,
    awkward_everywhere,
    change,
    every_status,
    fixture,
    report_of,
)


def rendered(report, format):
    return render_report(report, format, Context())


def junit(report):
    return ElementTree.fromstring(rendered(report, "junit").encode())


def test_junit_never_counts_a_known_failure_or_an_erased_fixture_as_a_pass():
    root = junit(every_status())
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["6", "2", "1"]
    assert sum(int(suite.get("skipped")) for suite in root) == 2
    assert {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")} == {
        "fine": [],
        "gone": ["skipped"],
        "known": ["skipped"],
        "crash": ["error"],
        "flaky": ["failure"],
        "both": ["failure"],
    }


def test_junit_has_only_the_attributes_that_jenkins_accepts():
    allowed = {
        "testsuites": "name time tests failures errors",
        "testsuite": "name time tests failures errors skipped timestamp",
        "testcase": "name classname time",
    }
    for element in junit(every_status()).iter():
        assert set(element.attrib) <= set(allowed.get(element.tag, "type message").split())


@pytest.mark.parametrize(
    ("options", "start"),
    [(["r.XML"], "<?xml"), (["r.json"], "{"), (["r.log"], "1 passed"), (["r.xml", "--format", "json"], "{")],
)
def test_the_name_of_a_report_gives_its_format(triage, options, start):
    assert "1 passed" in triage("run", "-o", *options).out
    assert triage.read(options[0]).startswith(start)


def test_a_comparison_is_not_saved_as_text_under_the_name_of_junit(triage):
    assert "JUnit XML cannot" in triage.refuses("compare", "triage", "--vary", "env.A=1,2", "-o", "r.xml")


def test_an_interrupted_batch_is_an_error_in_junit():
    assert junit(report_of(fixture("fine", "passed"), interrupted=True)).get("errors") == "1"


def test_two_traces_with_one_name_keep_their_own_results():
    report = report_of(fixture("t", "failed", findings=[change(1, 2)]), fixture("t", "passed"))
    assert [len(case) for case in junit(report).iter("testcase")] == [1, 0]


@pytest.mark.parametrize("format", ["junit", "markdown", "html"])
def test_every_status_figure_and_interval_is_shown(format):
    text = rendered(every_status(), format).replace("&#46;", ".").lower()
    for words in ("waits for the parser", "its content was erased", "the target exited with 1", "0.4321"):
        assert words in text
    assert "3 of 4 passed (75%; 95% interval 30% to 95%)" in text
    assert "violations of checks" in text and "changes from what was approved" in text


@pytest.mark.parametrize("format", FORMATS)
def test_a_shard_with_no_fixture_has_a_report(format):
    assert re.search('0 passed|"passed": 0|tests="0"', rendered(report_of(), format))


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_in_a_fixture_acts_on_a_terminal_or_a_ci_runner(format):
    text = rendered(awkward_everywhere(), format)
    assert "someone" in text
    assert not re.search(r"[\x00\x1b\x9b\u202e]|^\s*::|##\[", text, re.MULTILINE)


def test_json_keeps_awkward_text_exactly():
    assert json.loads(rendered(awkward_everywhere(), "json"))["warnings"] == [AWKWARD]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters() | st.sampled_from(AWKWARD + "\r\x0b\ufffe\ud800")))
def test_xml_is_well_formed_whatever_a_fixture_holds(text):
    failing = fixture(text, "failed", findings=[change(text, 1, message=text, path=text)], file=text)
    assert junit(report_of(failing, fixture("e", "error", error=text), warnings=[text])).get("tests") == "2"


def test_markdown_makes_no_markup_of_a_fixtures_text():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    page = MarkdownIt().enable("table").render(rendered(awkward_everywhere(), "markdown"))
    parser.feed(page)
    own = {
        "h2",
        "h3",
        "h4",
        "p",
        "ul",
        "li",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "strong",
        "code",
        "br",
    }
    assert set(tags) <= own
    assert page.count("[red]") == page.count("a|b") > 0
    assert "@someone" not in re.sub("<code>.*?</code>", "", page)
    assert all("[red]" in cell for cell in re.findall("<td>(.*)</td>\n</tr>", page))


def test_markdown_fits_a_comment_and_counts_what_it_left_out():
    wide = [change("é" * 900, "|" * 900, message="<&>" * 400, path=f"$.k{n}") for n in range(300)]
    report = report_of(
        fixture("wide", "failed", findings=wide),
        *(fixture(f"f{n}", "failed", findings=[change("😀" * 99, n)]) for n in range(900)),
        fixture("known", "known_failure", findings=[change(1, 2)], known_failure="waits for the parser"),
        fixture("gone", "erased"),
        warnings=[f"warning {n} " * 99 for n in range(500)],
    )
    text = rendered(report, "markdown")
    assert 50_000 < len(text.encode()) <= 65_536
    left_out = int(re.search(r"Left out to fit a comment: (\d+) fixtures \(\1 failed\)", text)[1])
    assert left_out + text.count("#### ") == 903
    assert text.count("`$.k") + int(re.search(r"Left out: (\d+) more findings", text)[1]) == 300
    assert "waits for the parser" in text and "triage/gone" in text


def test_annotations_are_one_escaped_line_each():
    lines = annotations(awkward_everywhere(), Context()).splitlines()
    assert [line.split()[0] for line in lines] == ["::error", "::error", "::warning"]
    properties, _, message = lines[0].removeprefix("::error ").partition("::")
    assert [part.partition("=")[0] for part in properties.split(",")] == ["file", "line", "title"]
    assert "%250A" in message and "%0A" in message and "\x1b" not in message and "##[" not in lines[0]


def test_annotations_are_bounded_and_the_gravest_come_first():
    many = [fixture(f"f{n}", "failed", findings=[change(1, n + 2)]) for n in range(30)]
    grave = fixture("grave", "failed", findings=[change(1, 2, severity="critical")])
    lines = annotations(report_of(*many, grave, fixture("fine", "passed")), Context()).splitlines()
    assert len(lines) == 11 and "triage/grave" in lines[0] and "21 more fixtures" in lines[-1]
