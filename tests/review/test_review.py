import pexpect
import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET

FIXTURES = "golden/rulesets/triage/fixtures"
COUNTER = """
from pathlib import Path

def handle(ticket):
    with open("calls", "a") as calls:
        calls.write("x")
    return len(Path("calls").read_text())
"""


@pytest.fixture
def on_terminal():
    children = []

    def start(checkout, *args):
        env = checkout.env | {"TERM": "xterm"}
        children.append(
            pexpect.spawn(
                "/usr/bin/env",
                ["goldentool", *args],
                cwd=checkout.root,
                env=env,
                encoding="utf-8",
                timeout=120,
            )
        )
        return children[-1]

    yield start
    for child in children:
        child.close()


def press(child, prompt, key):
    child.expect(prompt)
    child.waitnoecho()
    child.send(key)


def test_what_was_shown_is_stored_and_the_target_is_not_called_again(triage):
    triage.write("app.py", COUNTER)
    triage.write(
        FIXTURE, f"# why it exists\ninput: {{ticket: {'long ' * 40}end}}\nexpect:\n  output: 0  # a count\n"
    )
    triage("justify", "-m", "counts")
    before = triage.read(FIXTURE)
    triage("run", code=1)
    assert "review --accept triage/double-charge" in triage("review", code=2).err
    triage("review", "--accept", "triage", "-m", "it counts from one")
    assert (triage.read(FIXTURE), triage.read("calls")) == (before.replace("output: 0", "output: 1"), "x")
    assert "has changed since" in triage("review", "--accept", "triage", "-m", "again", code=1).err


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ({"error": "crashed"}, "ended in an error"),
        ({"output": ANSWER | {"summary": "Refund"}}, "breaks the check"),
        ({"output": ANSWER | {"summary": "4471 for someone@corp.example"}}, "redaction altered"),
    ],
)
def test_some_failures_cannot_be_accepted(triage, run, cause):
    triage.set(RULESET, checks=[{"contains": "4471"}])
    triage.lines("out.jsonl", {"id": "double-charge"} | run)
    triage("run", "--outputs", "out.jsonl", code=1)
    before = triage.files()
    assert cause in triage("review", "--accept", "triage/*", "-m", "why", code=1).err
    assert triage.files() == before


def test_each_decision_takes_one_key_on_a_terminal(triage, on_terminal):
    names = ["a-accept", "b-own", "c-relax", "d-reject", "e-skip"]
    triage.lines("cases.jsonl", *({"id": name, "input": name, "output": ANSWER} for name in names))
    triage("import", "triage", "cases.jsonl", "-m", "cases")
    new = {"summary": "Order 4471 was charged twice", "next_action": "refund"}
    triage.lines(
        "out.jsonl",
        *({"id": name, "output": new} for name in names),
        {"id": "double-charge", "output": ANSWER},
    )
    triage("run", "--outputs", "out.jsonl", code=1)

    child = on_terminal(triage, "review")
    child.expect("Order 4471 was charged twice")
    press(child, "q quit", "a")
    press(child, "q quit", "A")
    child.expect("Why")
    child.sendline("a reason of its own")
    press(child, "q quit", "l")
    press(child, r"1  \$.summary: prose[\s\S]*go back", "1")
    press(child, "q quit", "r")
    press(child, "q quit", "s")
    child.expect("Why, for 2 fixtures")
    child.sendline("")
    child.expect("needs a rationale")
    child.sendline("new wording")
    child.expect(pexpect.EOF)
    assert child.wait() == 0

    assert [triage.load(f"{FIXTURES}/{name}.yaml")["expect"]["output"] for name in names] == [
        new,
        new,
        *[ANSWER] * 3,
    ]
    assert triage.load(f"{FIXTURES}/c-relax.yaml")["compare"] == {"$.summary": "prose"}
    reasons = {e["subject"]: e["rationale"] for e in triage.entries("triage") if e["action"] == "edit"}
    assert reasons == {
        "triage/a-accept": "new wording",
        "triage/b-own": "a reason of its own",
        "triage/c-relax": "new wording",
    }
    left = triage("review", code=2).err
    assert ("e-skip" in left, "d-reject" in left) == (True, False)
    assert triage.report("--outputs", "out.jsonl", code=1)["summary"]["failed"] == 2


def test_a_terminal_gets_colour_and_a_progress_bar_unless_no_color_is_set(triage, on_terminal):
    triage.replace("app.py", "refund", "reply")
    shown = on_terminal(triage, "run").read()
    assert "\x1b[31mFAIL" in shown
    assert "1/1" in shown
    triage.env["NO_COLOR"] = "1"
    assert "\x1b[31m" not in on_terminal(triage, "run").read()
    assert "\x1b" not in triage("run", code=1).text


def test_freeing_a_tool_whose_name_is_like_a_glob_frees_no_other(triage, on_terminal):
    case = {"id": "calls", "input": "x", "output": ANSWER}
    triage.lines("cases.jsonl", case | {"tools": [{"name": "get_order"}]})
    triage("import", "triage", "cases.jsonl", "-m", "a case")
    triage.lines("out.jsonl", case | {"tools": [{"name": "get_order"}, {"name": "get_*"}]})
    triage("run", "triage/calls", "--outputs", "out.jsonl", code=1)

    child = on_terminal(triage, "review", "-m", "that lookup may come and go")
    press(child, "q quit", "l")
    press(child, r"1  get_\*: free[\s\S]*go back", "1")
    child.expect(pexpect.EOF)
    assert child.wait() == 0

    triage("run", "triage/calls", "--outputs", "out.jsonl")
    triage.lines("out.jsonl", case | {"tools": []})
    assert "missing call: get_order" in triage("run", "triage/calls", "--outputs", "out.jsonl", code=1).out
