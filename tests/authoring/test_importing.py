import pytest

from tests.checkout import FIXTURE

GOOD = {"id": "Hello", "input": 1, "output": 2}


def test_each_shape_becomes_a_fixture_that_its_own_line_passes(triage):
    call = {"name": "find", "args": {"id": 7}, "result": "found"}
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    triage("new", "agent")
    triage.lines(
        "runs.jsonl",
        {"id": "a/b", "input": {"q": 1}, "output": {"a": None}},
        {"id": "trace", "goal": "Find 7", "tools": [call], "final": "Done"},
        {"id": "chat", "messages": chat},
    )
    triage.write("rows.csv", "id,input,output\nrow,ask,answer\n")
    triage("import", "agent", "runs.jsonl", "-m", "approved runs")
    assert triage.report("agent", "--outputs", "runs.jsonl")["summary"]["passed"] == 3
    triage("import", "agent", "rows.csv", "-m", "agreed cases")
    assert triage.load("golden/rulesets/agent/fixtures/chat.yaml") == {
        "input": {"turns": ["Hi"]},
        "expect": {"output": "Hello", "tools": []},
    }
    assert triage.load("golden/rulesets/agent/fixtures/row.yaml")["expect"] == {"output": "answer"}
    triage.git("commit", "-qm", "import")
    assert triage.notices("--base", "HEAD~1") == ""


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ({"id": "a:b"}, "runs.jsonl:2: 'a:b' is not a portable file name"),
        ({"id": "../x"}, "runs.jsonl:2: '..' is not a portable file name"),
        ({"id": "CON"}, "runs.jsonl:2: 'CON' is not a portable file name"),
        ({"id": "hello"}, "'Hello' and 'hello' differ only in letter case"),
        ({"id": "Hello/x"}, "one is the other's folder"),
        ({"id": "Hello"}, "runs.jsonl:2: the id Hello is on line 1 too"),
        ({"id": "double-charge"}, "runs.jsonl:2: triage/double-charge exists already"),
        ({"id": "x", "output": None, "failure": "UNKNOWN"}, "runs.jsonl:2: x: the failure code UNKNOWN"),
    ],
)
def test_one_bad_line_imports_nothing(triage, last, cause):
    triage.lines("runs.jsonl", GOOD, {key: item for key, item in (GOOD | last).items() if item})
    assert cause in triage.refuses("import", "triage", "runs.jsonl", "-m", "approved runs")


def test_replace_keeps_the_rest_of_a_fixture(triage):
    triage("edit", FIXTURE, "--tag", "billing", "-m", "group")
    triage.lines("runs.jsonl", GOOD | {"id": "double-charge"})
    triage("import", "triage", "runs.jsonl", "--replace", "-m", "newer runs")
    assert triage.load(FIXTURE) == {"tags": ["billing"], "input": 1, "expect": {"output": 2}}
