"""The daily loop: edit a prompt, see one block, see what changed, accept once."""

import sys

import pytest

from goldentool.core.report import OutputChange, Report, Result, Summary, summarize
from goldentool.reports.publishing import published
from goldentool.store.project import Project
from tests.lab import HOME
from tests.service import chat

PROMPT = "You work at a help desk.\nAnswer in one sentence.\nQuestion: {}\nBe brief."
TARGETS = {
    "prompt": {"prompt": {"file": "prompt.md", "model": "m"}},
    "python": {"python": "app:run"},
    "command": {"command": [sys.executable, "-B", "-S", "app.py"]},
}
APP = """
import json, sys
from llm import ask
def run(input):
    return ask({!r}.format(input["q"]))
if __name__ == "__main__":
    print(run(json.load(sys.stdin)))
"""


def answer(seen):
    """Under the new prompt, every answer has other words, and that to question 0 has another number."""
    number = int(seen.prompt.split("order ")[1].split("?")[0])
    if "kind" not in seen.prompt:
        return chat(f"Order {number} ships in 3 days.")
    return chat(f"Order {number} is sent in {9 if number == 100 else 3} days.")


def write_prompt(lab, kind, text):
    if kind == "prompt":
        lab.beside("prompt.md", text.format("{{ q }}"))
    else:
        lab.write("app.py", APP.format(text))


def recorded(lab, service, kind="prompt", size=3, **keys):
    service.answer = answer
    lab.ruleset(target=TARGETS[kind], **{"compare": {"$": "prose"}, **keys})
    write_prompt(lab, kind, PROMPT)
    for n in range(size):
        lab.fixture(f"q{n}", {"q": f"Where is order {100 + n}?"}, f"Order {100 + n} ships in 3 days.")
    lab.record()
    lab.checkout.commit()
    write_prompt(lab, kind, PROMPT.replace("brief", "kind").replace("one sentence", "two sentences"))


@pytest.mark.parametrize(("kind", "size"), [("prompt", 30), ("python", 3), ("command", 3)])
def test_one_edit_is_one_block_one_live_run_and_one_rationale(lab, service, kind, size):
    recorded(lab, service, kind, size)
    missed = lab("run", code=1)
    assert len(missed.text.splitlines()) <= 12 and missed.out.count("differs from its recording") == 1
    assert f"ERROR  {size} fixtures: bot/q0, " in missed.out
    assert "[-one sentence-]{+two sentences+}" in missed.out and "Be [-brief-]{+kind+}." in missed.out
    assert "101" not in missed.out and "goldentool run bot --live --changes" in missed.out
    assert "run --live" in lab.checkout.refuses("accept", "-m", "a reason", "--yes", code=1)

    live = lab("run", "bot", "--live", "--changes", code=1)
    assert 'PASS  bot/q1\n  $  "Order 101 [-ships-]{+is sent+} in 3 days."' in live.out
    assert "goldentool accept" in live.err
    calls = len(service.seen)
    assert "--yes" in lab.checkout.refuses("accept", "-m", "Kinder.")
    said = lab("accept", "-m", "Kinder.", "--yes").err
    assert ("edit      " + f"{HOME}/prompt.md" in said) == (kind == "prompt")
    assert ("Not staged: app.py" in said) == (kind != "prompt")
    lab("hook", "pre-commit")
    assert lab.checkout.git("diff", "--name-only", "golden").out == ""
    assert lab.load(f"{HOME}/fixtures/q0.yaml")["expect"]["output"] == "Order 100 is sent in 9 days."
    assert lab.load(f"{HOME}/fixtures/q1.yaml")["expect"]["output"] == "Order 101 ships in 3 days."
    assert "has nothing to accept" in lab("accept", "-m", "again", "--yes").err
    diff = lab("diff").out
    assert diff.count("{+kind+}") == 1 + (kind == "prompt") and "NO RATIONALE" not in diff
    lab("run")
    assert len(service.seen) == calls


def test_every_format_tells_the_cause_once(lab, service):
    recorded(lab, service)
    report = lab.checkout.report(code=1)
    [cause] = report["causes"]
    assert cause["fixtures"] == ["bot/q0", "bot/q1", "bot/q2"] and "{+kind+}" in cause["error"]
    assert all("differs from its recording" in result["error"] for result in report["results"])
    assert lab("report", "--format", "markdown").out.count("differs from its recording") == 1
    for format in ("html", "junit"):
        assert lab("report", "--format", format).out.count("3 fixtures: bot/q0, bot/q1, bot/q2") == 1
    assert lab("run", code=1, env={"GITHUB_ACTIONS": "true"}).err.count("::error") == 1
    assert lab("run", "-v", code=1).out.count("differs from its recording") == 3


def test_a_repeated_finding_or_crash_is_told_once_and_the_rest_stays_with_its_fixture(lab):
    lab.app("def run(n): return {'a': 1, 'new': True, 'n': 0} if n < 4 else {}[n]")
    for n in range(7):
        lab.fixture(f"f{n}", n, {"a": 1, "n": int(n == 3)})
    shown = lab("run", code=1).out
    assert shown.count("unexpected: true") == shown.count("KeyError") == 1
    assert "FAIL  4 fixtures" in shown and "ERROR  3 fixtures" in shown
    assert "FAIL  bot/f3\n" in shown and "expected 1, got 0" in shown and "FAIL  bot/f1\n" not in shown


def test_errors_broken_checks_and_other_edits_are_left_out_and_named(lab, service):
    recorded(lab, service, size=4, checks=[{"not": {"contains": "9 days"}}])
    service.answer = lambda seen: {"oops": 1} if "101" in seen.prompt else answer(seen)
    lab("run", "--live", code=1)
    lab.checkout.set(f"{HOME}/fixtures/q3.yaml", tags=["late"])
    said = lab("accept", "-m", "Kinder.", "--yes").err
    assert "bot/q0: it breaks the check" in said and "bot/q1: it ended in an error" in said
    assert "bot/q3: the fixture has changed since" in said
    staged = lab.checkout.git("diff", "--cached", "--name-only", "--diff-filter=M").out.split()
    assert staged == [f"{HOME}/prompt.md", f"{HOME}/recordings/q2.yaml"]


def test_a_prompt_that_was_edited_again_is_not_the_one_that_was_shown(lab, service):
    recorded(lab, service)
    lab("run", "--live", code=1)
    before = lab.checkout.read(f"{HOME}/prompt.md")
    lab.beside("prompt.md", before + " Or not.")
    assert "prompt has changed since" in lab.checkout.refuses("accept", "-m", "a reason", "--yes", code=1)
    lab.beside("prompt.md", before)
    assert "ran nothing that" in lab.checkout.refuses("accept", "bot/zz", "-m", "a reason", "--yes")
    lab("accept", "bot/q0", "-m", "the first", "--yes")
    assert "record    2 fixtures: bot/q1, bot/q2" in lab("accept", "-m", "the others", "--yes").err
    lab("verify")


def test_draws_that_differ_are_left_out_and_those_that_agree_are_all_kept(lab, service):
    recorded(lab, service, size=2, compare={})
    days = iter("45")
    service.answer = lambda seen: chat(f"In {next(days)} days") if "100" in seen.prompt else answer(seen)
    lab("run", "--live", "--repeat", "2", code=1)
    assert "bot/q0: its draws differ" in lab("accept", "-m", "a reason", "--yes").err
    lab("run", "bot/q1", "--repeat", "2")


def test_changes_pass_over_what_is_ignored_and_reach_json(lab):
    lab.app(
        "def run(n): return {'id': 2, 'total': 10.2}", ignore=["$.id"], compare={"$.total": {"within": 1}}
    )
    lab.fixture("a", 1, {"id": 1, "total": 10})
    assert "changes" not in lab.run()["a"]
    assert lab.run("--changes")["a"]["changes"] == [{"path": "$.total", "approved": 10, "actual": 10.2}]
    for format in ("markdown", "junit", "html"):
        assert "$.total" in lab("run", "--changes", "--format", format).out


def test_a_prompt_is_not_taken_from_a_replay_in_which_it_missed(lab, service):
    recorded(lab, service, size=2)
    lab.beside("prompt.md", PROMPT.format("{{ q }}") + "{% if '100' in q %} Be kind.{% endif %}")
    assert "goldentool run --failed --live --changes" in lab("run", code=1).out
    assert "bot/q0: it ended in an error" in lab.checkout.refuses("accept", "-m", "a reason", "--yes", code=1)


def test_a_prompt_outside_golden_and_a_rule_that_was_added_by_hand_are_staged(lab, service):
    lab.write("prompts/ask.md", "Say {{ input }}")
    lab.ruleset(target={"prompt": {"file": "/prompts/ask.md", "model": "m"}})
    lab.fixture("a", "hi", "re: Say hi")
    lab.record()
    lab.checkout.commit()
    lab.write("prompts/ask.md", "SAY {{ input }}")
    lab.checkout.set(f"{HOME}/ruleset.yaml", compare={"$": "normalized"})
    lab("run", "--live")
    lab("accept", "-m", "louder", "--yes")
    assert lab.checkout.git("diff", "--name-only").out == ""
    lab("hook", "pre-commit")


def test_record_tells_one_crash_and_one_warning_once(lab):
    lab.app("def run(n): raise ValueError('down')")
    for name in "abcd":
        lab.fixture(name, 1, 1)
    said = lab.record(code=1).text
    assert said.count("ValueError") == 1 and "each of bot/a, bot/b, bot/c and 1 more was not recorded" in said


def test_a_change_that_all_share_is_shown_and_listed_once(lab):
    lab.app("def run(n): return 'It is on its way'")
    for name in "abc":
        lab.fixture(name, 1, "It is in the post")
    lab("justify", "-m", "three cases")
    for format in ("text", "markdown"):
        assert lab("run", "--changes", "--format", format, code=1).out.count("{+on its way+}") == 1
    assert lab("accept", "-m", "new words", "--yes").err.count("{+on its way+}") == 1
    lab("run")


def test_changes_of_a_run_from_the_vault_are_withheld_from_a_published_report(lab):
    result = Result(
        "bot/a", "r", 0, "passed", [], private="sealed", changes=[OutputChange("$.Ann", "x1", "x2")]
    )
    report = Report(1, Summary.of(["passed"]), [summarize("bot/a", ["passed"])], [result])
    shown = repr(published(Project.open(), report))
    assert "withheld" in shown and not any(word in shown for word in ("Ann", "x1", "x2"))
