import pytest
from msgspec.structs import replace

from goldentool.compare.transcripts import transcript_of
from goldentool.core.fixture import Expect
from goldentool.core.outcome import Outcome
from goldentool.reports.comparison import Point, compare
from goldentool.reports.formats import Context, render_report
from goldentool.store.results import Batch
from tests.reports.formats.reports import awkward_everywhere, change, every_status, fixture, report_of


@pytest.fixture
def show(browser, tmp_path):
    def opened(report, scheme="light", **context):
        file = tmp_path / "report.html"
        file.write_text(render_report(report, "html", Context(**context)), encoding="utf-8")
        browser.open(file.as_uri(), scheme=scheme)
        assert browser.complaints == []
        assert [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")] == [
            file.as_uri()
        ]
        return browser

    return opened


def names(page):
    return [name.removeprefix("triage/") for name in page.texts(".name")]


def test_failures_come_first_with_the_changed_words_marked(show):
    page = show(every_status())
    assert names(page) == ["both", "flaky", "crash", "known", "gone", "fine"]
    assert page.texts(".fixture .status")[2:] == ["error", "known failure", "erased", "passed"]
    assert page.texts(".fixture:first-child h3") == ["Violations of checks", "Changes from what was approved"]
    assert page.texts(".fixture:first-child del") == ["38.50", "today"]
    assert page.texts(".fixture:first-child ins") == ["35.80", "next week"]


def test_a_transcript_has_the_sides_of_the_step_that_fails(show):
    report, finding = (
        report_of(fixture("f", "failed", findings=[change("a", "b")])),
        change("a", "b", path="$[1]"),
    )
    actual = Outcome(["<i>hi</i>", "Refunded 200"])
    talk = transcript_of({"turns": ["one", "two"]}, Expect(["<i>hi</i>", "Refunded 20"]), actual, [finding])
    report.results[0] = replace(report.results[0], transcript=talk)
    page = show(report)
    assert page.texts(".step > pre") == ["one", "<i>hi</i>", "two"]
    assert page.texts(".step.fails del, .step.fails ins") == ["20", "200"]


def test_values_that_a_browser_would_blur_stay_apart(show):
    findings = [change(1, "1"), change(2**63, 2**63 + 1), change("", "\u200b")]
    page = show(report_of(fixture("f", "failed", findings=findings)))
    assert page.texts(".side pre") == ["1", '"1"', str(2**63), str(2**63 + 1), '""', "\\u200b"]


def test_filters_narrow_the_list_and_combine(show):
    page = show(every_status())
    for name, value, expected in (
        ("severity", "critical", ["both"]),
        ("technique", "exact", ["both", "known"]),
        ("tag", "billing", ["both", "fine"]),
        ("text", "NEXT week", ["both"]),
        ("text", "no such words", []),
    ):
        page.choose(name, value)
        assert names(page) == expected
        page.click("[type=reset]")
    page.choose("tag", "billing")
    page.click("[data-filter=status][value=passed]")
    assert names(page) == ["fine"] and page.texts("#shown") == ["1 of 6"]


def test_the_keyboard_alone_searches_moves_and_opens(show):
    page = show(every_status())
    page.press("/", *"known")
    assert names(page) == ["known"]
    page.press("Enter", "Escape")
    assert len(names(page)) == 6
    page.press(*"jjjjjk", "Enter")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.texts(":focus .name") == ["triage/known"]
    assert page.texts(".reason") == ["known failure: waits for the parser"]


def test_it_follows_the_systems_theme_until_told_otherwise(show):
    colour = "getComputedStyle(document.body).backgroundColor"
    light = show(every_status()).evaluate(colour)
    page = show(every_status(), "dark")
    assert page.evaluate(colour) != light
    page.click("#theme")
    assert page.evaluate(colour) == light


def test_awkward_text_stays_text_and_no_other_script_may_run(show):
    page = show(awkward_everywhere())
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    for selector in (".name", ".message", ".change pre", ".fault", ".tag", ".notices li"):
        assert "<script>window.ran = 1</script>" in page.texts(selector)[0]
        assert "\u202e" not in page.texts(selector)[0]
    page.choose("tag", page.evaluate("document.querySelector('#tag').options[1].value"))
    assert len(names(page)) == 1
    page.evaluate("try { document.body.setAttribute('onclick', 'window.ran = 1') } catch {}")
    page.click("body")
    assert page.evaluate("window.ran") is None


def test_history_and_a_comparison_are_drawn(show):
    before = report_of(fixture("both", "passed"), fixture("fine", "failed"), fixture("dropped", "passed"))
    points = [
        Point(
            Batch(f"b{n}", "2026-03-12T10:15:00Z", "run", False, True), passed, 100, {"triage/both": status}
        )
        for n, (passed, status) in enumerate([(100, "passed"), (29, "failed")])
    ]
    page = show(every_status(), history=lambda: points, comparison=compare(before, every_status()))
    first, second = page.evaluate("[...document.querySelectorAll('circle')].map(c => c.cy.baseVal.value)")
    assert first < second and page.texts(".chart > text")[-1] == "this batch: 29%"
    assert page.evaluate("document.querySelector('.strip').ariaLabel") == "passed in 1 of 2 batches"
    for movement, expected in (("newly_failing", "both"), ("newly_passing", "fine"), ("not_run", "dropped")):
        page.click(f"[value={movement}]")
        assert names(page) == [expected]
        page.click("[type=reset]")


def test_ten_thousand_fixtures_are_drawn_as_they_are_reached(show):
    page = show(report_of(*(fixture(f"f{n}", "failed", findings=[change("a", "b")]) for n in range(10_000))))
    assert len(names(page)) == 60 and page.evaluate("document.querySelectorAll('*').length") < 2000
    page.evaluate(
        "new Promise(done => { new MutationObserver(done).observe(document.querySelector('#fixtures'),"
        " {childList: true}); scrollTo(0, 1e6); setTimeout(done, 20000) }).then(() => 0)"
    )
    assert len(names(page)) == 120
    page.choose("text", "f9999")
    assert names(page) == ["f9999"]
