"""The report as JUnit XML: a suite for each ruleset, a case for each fixture."""

import re
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from goldentool.core.plain import Paint, clipped, safe
from goldentool.core.report import Report
from goldentool.reports.causes import told_apart
from goldentool.reports.formats import Context
from goldentool.reports.formats.verdicts import JudgedFixture, notices, verdicts
from goldentool.runner.text import cause_text

# Finding a line takes milliseconds, and nobody follows a thousand links.
_MOST_LINES = 1000
_ELEMENTS = {"failed": "failure", "error": "error", "known_failure": "skipped", "erased": "skipped"}
_NOT_XML = re.compile("[\ufffe\uffff]")


def _text(text: str) -> str:
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], safe(text))


def _add(parent: Element, tag: str, body: str = "", **attributes: object) -> Element:
    element = SubElement(parent, tag, {k: _text(str(v)) for k, v in attributes.items() if v is not None})
    element.text = _text(body) or None
    return element


def _count(element: Element) -> None:
    tags = Counter(below.tag for below in element.iter())
    names = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    element.attrib |= {name: str(tags[tag]) for name, tag in names.items()}


def _case(suite: Element, verdict: JudgedFixture, line: int | None, links: bool) -> None:
    fixture, finding = verdict.fixture, verdict.gravest
    ruleset, _, name = fixture.fixture.partition("/")
    time = f"{sum(result.seconds for result in verdict.results):.4f}"
    place = {"file": fixture.file, "line": line} if links else {}
    case = _add(suite, "testcase", "", classname=ruleset, name=name, **place, time=time)
    if verdict.is_plain_pass:
        return
    body = verdict.plain_text() + (f"\n\n{fixture.file}:{line}" if line else "")
    if fixture.status == "passed":
        _add(case, "system-out", body)
    else:
        kind = finding.kind if finding and fixture.status == "failed" else fixture.status
        _add(case, _ELEMENTS[fixture.status], body, message=clipped(verdict.headline, 500), type=kind)


def render(report: Report, context: Context) -> str:
    root = Element("testsuites", name="goldentool", time=f"{report.seconds:.3f}")
    rulesets: defaultdict[str, list[JudgedFixture]] = defaultdict(list)
    for verdict in verdicts(report):
        rulesets[verdict.fixture.fixture.partition("/")[0]].append(verdict)
    located = 0
    for ruleset, own in rulesets.items():
        time = f"{sum(result.seconds for verdict in own for result in verdict.results):.3f}"
        suite = _add(root, "testsuite", name=ruleset, time=time, timestamp=report.time.rstrip("Z") or None)
        for verdict in own:
            fails = verdict.fixture.status in ("failed", "error")
            located += fails
            line = verdict.line(context) if fails and located <= _MOST_LINES else None
            _case(suite, verdict, line, context.links)
    # Each case keeps its own words, since a CI system shows it alone.
    if causes := told_apart(report).causes:
        _add(root[0], "system-out", "\n\n".join(cause_text(cause, Paint()) for cause in causes))
    if lines := notices(report):
        suite = _add(root, "testsuite", name="goldentool") if report.interrupted or not rulesets else root[0]
        if report.interrupted:
            case = _add(suite, "testcase", classname="goldentool", name="batch")
            _add(case, "error", message=lines[0], type="interrupted")
        _add(suite, "system-err", "\n".join(lines))
    for element in (*root, root):
        _count(element)
    del root.attrib["skipped"]  # junit-10.xsd has it on a suite only
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")
