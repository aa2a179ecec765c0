import pytest

from goldentool.core.layout import Subject
from tests.reports.formats.reports import AWKWARD
from tests.web.batch import APPROVED, REWORDED, path_of, rationales


class Page:
    def __init__(self, browser, link):
        self.browser, self.texts, self.evaluate = browser, browser.texts, browser.evaluate
        self.origin = link.partition("#")[0]
        self.open(link)

    def open(self, link, scheme="light"):
        self.browser.open("about:blank")
        self.browser.open(link, scheme=scheme)
        self.press()

    def press(self, *keys):
        """All at once, as a quick typist does, and then wait for the page."""
        self.browser.press(*keys)
        self.evaluate("lastTurn")

    def wait_for(self, selector):
        for _ in range(600):
            if found := self.texts(selector):
                return found
            self.evaluate("new Promise(done => setTimeout(done, 50))")
        raise AssertionError(f"the page has no {selector}")

    def text(self, selector):
        return " ".join(self.texts(selector))

    @property
    def states(self):
        """By the first letter of each listed fixture's id."""
        names, states = self.texts(".row .name"), self.texts(".row .name + span")
        return {name.removeprefix("triage/")[0]: state for name, state in zip(names, states, strict=True)}


@pytest.fixture
def show(browser, serve, failed):
    def opened(edit=list):
        app, links = serve(failed, edit)
        page = Page(browser, links[0])
        page.app, page.links = app, links
        return page

    yield opened
    assert browser.seen("Runtime.exceptionThrown") == []
    browser.open("about:blank")


def test_a_whole_review_takes_only_the_keyboard(show, failed):
    before, page = failed.files(), show()
    assert page.text("#title") == "triage/a-reworded"
    assert page.texts(".change ins") == ["Order", " was charged twice"]
    assert page.wait_for(".given") == ["ticket a-reworded"]
    assert "next_action: refund" in page.texts(".side pre")[-1]
    page.press(*"aAits own reason", "Enter")
    page.press(*"rl")
    assert page.text("#choosing-title") == "Relax a rule for 1 fixture"
    page.press("1")
    assert "It would still fail at $.cost" in page.text("#standing")
    page.press(*"l1s", "a")
    assert "It cannot be accepted" in page.text("#standing") and "nothing here to accept" in page.text(
        "#said"
    )
    assert list(page.states.values()) == ["accepted", "accepted", "rejected", "relaxed", "", "blocked"]

    page.press("q", " ", "Enter")
    assert "Say why" in page.text("#refusal") and failed.files() == before
    assert page.texts("#summary .status") == [
        "2 accepted",
        "1 relaxed",
        "1 rejected",
        "1 undecided",
        "1 blocked",
    ]
    page.press(*"a quieter prompt", "Enter")
    assert page.text("#ending h1") == "3 fixtures written" and page.app.ended.wait(60)
    assert rationales(failed) == {
        "a-reworded": "a quieter prompt",
        "b-reworded": "its own reason",
        "d-dearer": "a quieter prompt",
    }
    assert failed.load(path_of("a-reworded"))["expect"]["output"] == REWORDED
    assert failed.load(path_of("d-dearer"))["expect"]["output"] == APPROVED
    asked = [sent["request"]["url"] for sent in page.browser.seen("Network.requestWillBeSent")]
    assert all(url.startswith(page.origin) for url in asked) and page.browser.complaints == []


def test_a_groups_decision_spares_its_exceptions_and_is_undone_in_one_step(show):
    page = show()
    page.press(*"jrg")
    assert page.text("#accept span") == "Accept 2" and len(page.texts(".member")) == 3
    page.press("a")
    assert page.states == {
        "a": "accepted",
        "b": "rejected",
        "c": "accepted",
        "d": "",
        "e": "",
        "f": "blocked",
    }
    page.press("u")
    assert page.states == {"a": "", "b": "rejected", "c": "", "d": "", "e": "", "f": "blocked"}
    page.press(*"l1")
    assert page.text("#said") == "1 fixture relaxed. The rule would not clear 1."
    page.press(*"gr")
    assert page.text("#tally") == "6 of 6 decided" and page.states["a"] == "relaxed"
    page.press(*"xuuuuu")
    assert page.text("#tally") == "0 of 6 decided" and page.text("#said") == "There is nothing to undo."


def test_filters_narrow_the_list_and_what_a_group_takes(show):
    page = show()
    page.press("/", *"WAS charged")
    assert list(page.states) == ["a", "b"] and page.text("#shown") == "2 of 6"
    page.press("Enter", "?", "a", "Escape", "l", "Escape", "q", "Escape")
    assert page.states == {"a": "", "b": ""}
    page.press(*"gga")
    page.press("Escape")
    assert [name for name, state in page.states.items() if state == "accepted"] == ["a", "b"]
    page.browser.choose("state", "undecided")
    page.press("End", *"kl1")
    assert page.states == {"c": "", "d": "partly relaxed", "e": ""}
    page.press("/", *"nothing like it", "Enter", *"ajsg")
    assert page.states == {} and page.text("#title") == "No failure matches the filters"


def test_decisions_outlive_a_reload_and_a_used_link_opens_nothing(show, failed):
    before, page = failed.files(), show()
    page.press("a")
    assert page.evaluate("location.href") == page.origin
    page.open(page.origin)
    assert page.states["a"] == "accepted"
    page.evaluate("sessionStorage.clear()")
    page.open(page.links[0])
    assert "has been used" in page.text("#ending") and page.states == {}
    page.open(page.links[1])
    page.press("q", "Tab", "Tab", "Tab", "Enter")
    assert page.text("#discard") == "Really discard 1 decision?"
    page.press("Enter")
    assert page.app.ended.wait(60) and page.app.written is None and failed.files() == before


def test_a_fixture_that_changed_meanwhile_is_shown_as_blocked(show, failed):
    page = show()
    page.press(*"aa")
    page.wait_for(".given")
    for name in ("a-reworded", "d-dearer"):
        failed.set(path_of(name), input="another")
    page.press(*"jj")
    assert "has changed since" in page.wait_for(".banner.blocked")[0]
    page.press(*"qnew wording", "Enter")
    assert "triage/a-reworded cannot be accepted" in page.text("#refusal") and rationales(failed) == {}
    assert page.texts("#summary .status")[0] == "1 accepted"
    page.press("Enter")
    assert rationales(failed) == {"b-reworded": "new wording"}


def test_a_models_words_stay_text_and_no_other_script_may_run(show, failed):
    failed.lines("../odd.jsonl", {"id": "odd", "input": AWKWARD, "output": {AWKWARD: AWKWARD}})
    failed("import", "triage", "../odd.jsonl", "-m", "odd text")
    runs = {"id": "odd", "output": {AWKWARD: f"{AWKWARD} more"}}, {"id": "f-crash", "error": AWKWARD}
    failed("run", "triage/odd", "triage/f-crash", "--outputs", failed.lines("../runs.jsonl", *runs), code=1)
    page = show()
    shown = page.texts(".fault")
    page.press("j")
    shown += page.wait_for(".given") + page.texts(".side pre, .finding code")
    page.press("l")
    shown += page.texts("#choices code")
    page.press("1")
    shown += page.texts("#standing code")
    assert len(shown) > 8 and all("<script>window.ran = 1</script>" in text for text in shown)
    assert not any("\u202e" in text for text in shown)
    page.evaluate("try { document.body.innerHTML += '<img src=x>' } catch {}")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]


def test_a_conversation_is_drawn_turn_by_turn_beside_the_approved_one(show, failed):
    failed.write(
        "chat.py",
        "def reply(message, session_id):\n    return 'It ships on Friday' if '?' in message else 'Hello'\n",
    )
    failed.write(
        "golden/rulesets/chat/ruleset.yaml",
        "version: 1\ntarget: {python: 'chat:reply'}\nconversation: true\nreplies: list\n",
    )
    failed("justify", "-m", "a chat")
    approved = ["Hello", "It ships on Monday"]
    failed("add", "chat/late", "--input", {"turns": ["Hi", "When?"]}, "--output", approved, "-m", "a talk")
    failed("run", "chat", code=1)
    page = show()
    assert page.wait_for(".step.same pre") == ["Hi", "Hello", "When?"]
    assert (page.texts(".step.fails del"), page.texts(".step.fails ins")) == (["Monday"], ["Friday"])


def test_it_follows_the_systems_theme_until_told_otherwise(show):
    colour = "getComputedStyle(document.body).backgroundColor"
    page = show()
    light = page.evaluate(colour)
    page.open(page.origin, "dark")
    assert page.evaluate(colour) != light
    page.press("t")
    assert page.evaluate(colour) == light


def test_of_a_thousand_failures_only_those_in_sight_are_drawn(show):
    def copies(failures):
        return [failures[0]._replace(subject=Subject("triage", f"n{n:03}")) for n in range(1000)]

    page = show(copies)
    page.press("End")
    assert page.text("[aria-selected=true] .name") == page.text("#title") == "triage/n999"
    page.press("g")
    assert len(page.texts(".member")) == 20 and page.evaluate("document.querySelectorAll('*').length") < 1000
    page.evaluate("document.getElementById('list').scrollTop = 500 * ROW_HEIGHT")
    assert page.wait_for(".row[title='triage/n505']")
    page.press("r")
    assert page.text("#tally") == "1000 of 1000 decided"


def test_a_group_is_accepted_without_the_expectation_that_a_person_decided(show, failed):
    failed("edit", "triage/b-reworded", "--origin", "decided", "-m", "Support wrote this")
    failed("run", "--outputs", "out.jsonl", code=1)
    page = show()
    page.press("g")
    assert page.text("#accept span") == "Accept 2" and "A person decided" in page.text("#standing")
    page.press("a")
    assert [page.states[name] for name in "abc"] == ["accepted", "", "accepted"]
