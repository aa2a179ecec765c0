import pexpect
import pytest

from tests.checkout import FIXTURE, RULESET

SUMMARIES = [
    "Duplicate charge on order 4471",
    "Order 4471 was billed twice by mistake",
    "The customer paid two times for order #4471",
    "We took the payment for order 4471 again",
]


def draw(summary, action="refund"):
    return {"id": "double-charge", "output": {"summary": summary, "next_action": action}}


def test_sample_then_learn_frees_wording_and_leaves_a_decision_to_the_user(triage):
    triage.lines("draws.jsonl", *map(draw, SUMMARIES), draw(SUMMARIES[0], "reply"), draw("Sorry about that"))
    before = triage.files()
    shown = triage("sample", "triage", "--outputs", "draws.jsonl").out
    assert "6 draws, at least 6 distinct outputs" in shown
    assert shown.count("sha256:") == 6
    assert "83% agree" in shown
    assert "--yes" in triage("learn", "--without", "5", "-m", "wording varies", code=2).err
    assert triage.files() == before

    learned = triage("learn", "--without", "5", "-m", "wording varies", "--yes").out
    assert "yours to decide" in learned
    assert "$.next_action" in learned
    assert "prose" in triage.read(RULESET) + triage.read(FIXTURE)
    triage("verify")
    statuses = [result["status"] for result in triage.report("--outputs", "draws.jsonl", code=1)["results"]]
    assert statuses == ["passed"] * 4 + ["failed"] * 2


def test_import_refuses_draws_unless_it_may_learn_from_them(project):
    project("new", "triage")
    project.lines(
        "draws.jsonl", *(draw(summary) | {"input": "charged twice, order 4471"} for summary in SUMMARIES)
    )
    assert (
        "draws.jsonl:2: the id double-charge is on line 1 too"
        in project("import", "triage", "draws.jsonl", "-m", "x", code=2).err
    )
    project("import", "triage", "draws.jsonl", "--learn", "--yes", "-m", "approved draws")
    assert project.load(FIXTURE)["expect"]["output"]["summary"] == SUMMARIES[0]
    assert project.report("--outputs", "draws.jsonl")["summary"]["passed"] == 4
    project("verify")


def test_a_plain_failing_run_is_not_learned_from_and_a_lost_fact_is_named(triage):
    triage.lines("draws.jsonl", draw("The customer was billed twice for an order"))
    triage("run", "--outputs", "draws.jsonl", code=1)
    assert "no recent draws" in triage("learn", "-m", "why", "--yes", code=2).err
    assert "nothing is known of how it varies" in triage("sample", "--outputs", "draws.jsonl").out
    assert "$.summary would pass without 4471" in triage("learn", "-m", "why", code=2).err


AGENT = """
def act(_):
    lookup = {"name": "get_order", "args": {"id": 7}, "result": "due 12 March"}
    return {"output": "Your parcel is due on 12 March.", "tools": [lookup, {"name": "notify", "args": {}}]}
"""


def trace(*names, says="It should be with you on March 12th.", id="a"):
    return {"id": id, "input": "When?", "output": says, "tools": [{"name": name} for name in names]}


def test_add_gives_an_agent_starting_rules_only_when_asked(project):
    project.write("agent.py", AGENT)
    project("new", "shop", "--python", "agent:act")
    add = "--input", '"When?"', "--call", "-m", "A good run."
    assert "goldentool learn shop/b --stored" in project("add", "shop/b", *add, "--yes").err
    assert "get_order: its name says" in project("add", "shop/a", *add, "--learn", "--yes").out
    project.lines("new.jsonl", trace("notify"), trace("notify", id="b"))
    assert project.report("--outputs", "new.jsonl", code=1)["summary"]["passed"] == 1
    project("learn", "shop/b", "--stored", "--yes", "-m", "Wording varies.")
    project("run", "--outputs", "new.jsonl")
    project("verify")


def test_add_calls_nothing_if_nobody_could_confirm_the_rules(project):
    project.write("agent.py", AGENT + "open('called', 'w').close()\n")
    project("new", "shop", "--python", "agent:act")
    add = "add", "shop/a", "--input", '"When?"', "--call", "--learn", "-m", "A good run."
    assert "pass --yes" in project.refuses(*add)
    project(*add, "--yes")
    assert (project.root / "called").exists()


def test_alternatives_outlive_an_accepted_reply_and_not_accepted_calls(project):
    def accept(run):
        project.lines("new.jsonl", run)
        project("run", "--outputs", "new.jsonl", code=1)
        project("review", "--accept", "shop/a", "-m", "Intended.")
        return project.load("golden/rulesets/shop/fixtures/a.yaml")["expect"].get("or_tools")

    project("new", "shop")
    project.lines("runs.jsonl", trace("send_mail"), trace("send_text"))
    project("import", "shop", "runs.jsonl", "--learn", "--yes", "-m", "Either is right.")
    project("run", "--outputs", "runs.jsonl")
    assert accept(trace("send_text", says="It is late.")) == [[{"name": "send_text", "args": {}}]]
    assert accept(trace("send_fax")) is None


@pytest.mark.parametrize("answer", ["y", "n"])
def test_import_offers_starting_rules_on_a_terminal(project, answer):
    project("new", "shop")
    project.lines("runs.jsonl", trace("get_order"))
    argv = ["goldentool", "import", "shop", "runs.jsonl", "-m", "A good run."]
    with pexpect.spawn("/usr/bin/env", argv, cwd=project.root, env=project.env, timeout=120) as child:
        child.expect("Start with these rules")
        child.sendline(answer)
        child.expect(pexpect.EOF)
        assert child.wait() == 0
    assert ("compare" in project.load("golden/rulesets/shop/fixtures/a.yaml")) == (answer == "y")
    assert ("compare_tools" in project.load("golden/rulesets/shop/ruleset.yaml")) == (answer == "y")
