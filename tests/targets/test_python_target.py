import subprocess
import sys

import pytest

from tests.checkout import SOURCE
from tests.lab import HOME


def holds(lab, source, input, output, **keys):
    lab.app(source)
    lab.fixture("a", input, output, **keys)
    assert lab.run()["a"]["findings"] == []


@pytest.mark.parametrize(
    ("source", "input", "output"),
    [
        ("def run(a, b=5): return a + b", {"a": 1}, 6),
        ("def run(request): return request", {"a": 1}, {"a": 1}),
        ("def run(a): return a", {"a": 1, "b": 2}, {"a": 1, "b": 2}),
        ("def run(**keys): return sorted(keys)", {"b": 1, "a": 2}, ["a", "b"]),
        ("def run(text): print('noise'); return text", "x {# y {{z}}\r\n", "x {# y {{z}}\r\n"),
        ("import asyncio\nasync def run(n): return await asyncio.sleep(0, n * 2)", {"n": 2}, 4),
    ],
)
def test_the_input_arrives_by_keyword_or_whole(lab, source, input, output):
    holds(lab, source, input, output)


def test_dataclasses_and_pydantic_models_become_json(lab):
    source = """
    import dataclasses, datetime, decimal, pydantic
    class Line(pydantic.BaseModel):
        day: datetime.date
    @dataclasses.dataclass
    class Bill:
        lines: tuple
        total: decimal.Decimal
    def run(_): return Bill((Line(day="2024-01-02"),), decimal.Decimal("1.10"))
    """
    holds(lab, source, 1, {"lines": [{"day": "2024-01-02"}], "total": "1.10"})


def test_documents_are_copies_and_datasets_are_data(lab):
    lab.app("""
    def run(key, documents, datasets):
        text = open(documents["a b.txt"]).read()
        open(documents["a b.txt"], "w").write("spoilt")
        return [text, datasets["prices"][key]]
    """)
    lab.write("../a b.txt", "hello")
    lab.write("../prices.json", '{"tea": 3}')
    lab("justify", "-m", "why")
    lab("dataset", "add", "prices@1", "../prices.json", "-m", "why")
    extras = "--document", "../a b.txt", "--dataset", "prices@1"
    lab("add", "bot/a", "--input", {"key": "tea"}, "--output", ["hello", 3], *extras, "-m", "why")
    before = lab.checkout.files()
    lab.run("--repeat", 2)
    assert lab.checkout.files() == before
    assert lab.files_holding("hello") and not list((lab.root / ".git/goldentool/scratch").iterdir())


def test_an_agent_answers_its_tools_from_the_fixture(lab):
    lab.app("def run(order, tool_results): return tool_results('refund', order=order)")
    expect = {"output": "done", "tools": [{"name": "refund", "args": {"order": 1}, "result": "done"}]}
    lab.fixture("right", {"order": 1}, expect=expect)
    lab.fixture("wrong", {"order": 2}, expect={"tools": expect["tools"]})
    results = lab.run(code=1)
    assert results["right"]["status"] == "passed"
    assert [(f["in"], f["expected"], f["actual"]) for f in results["wrong"]["findings"]] == [("tools", 1, 2)]


def test_a_target_reports_its_tool_calls_either_way(lab):
    lab.app("""
    def run(how, tool_calls):
        if how == "returned":
            return {"output": "ok", "tools": [{"name": "find"}]}
        tool_calls.append({"name": "find"} if how == "listed" else "find")
        return "ok"
    """)
    for how in ("returned", "listed", "malformed"):
        lab.fixture(how, how, expect={"output": "ok", "tools": [{"name": "find"}]})
    results = lab.run(code=1)
    assert (results["returned"]["status"], results["listed"]["status"]) == ("passed", "passed")
    assert "must be a list of {name, args, result}" in results["malformed"]["error"]


def test_only_a_registered_code_is_a_failure(lab):
    source = """
    class TooLong(Exception): pass
    class Coded(Exception):
        def __init__(self, code): self.code = code
    def run(how):
        if how == "fine": return "ok"
        raise TooLong() if how == "class" else Coded(how)
    """
    lab.app(source, failure_codes={"EMPTY": "No text.", "TooLong": "Too long."})
    for name, input, code in [
        ("attribute", "EMPTY", "EMPTY"),
        ("class", "class", "TooLong"),
        ("another", "EMPTY", "TooLong"),
        ("success", "fine", "EMPTY"),
        ("unregistered", "OTHER", "EMPTY"),
    ]:
        lab.fixture(name, input, expect={"failure": code})
    results = lab.run(code=1)
    assert {name: result["status"] for name, result in results.items()} == {
        "attribute": "passed",
        "class": "passed",
        "another": "failed",
        "success": "failed",
        "unregistered": "error",
    }
    assert "raised Coded: OTHER (app.py:7)" in results["unregistered"]["error"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nowhere", "No module named 'nowhere'"),
        ("def other(x): pass", "has no attribute 'run'"),
        ("def run(x): return object()", "object is not a JSON value"),
        ("def run(x): return float('nan')", "what JSON cannot hold"),
        ("def run(x): return '\\ud800'", "surrogate"),
        ("def run(x): return input()", "EOFError"),
    ],
)
def test_what_gives_no_output_is_an_error_with_its_cause(lab, source, cause):
    lab.app(source)
    lab.fixture("a", 1, checks=[{"not": {"contains": "oops"}}])
    assert cause in lab.run(code=1)["a"]["error"]


def test_a_conversation_is_called_once_a_turn_with_the_messages_so_far(lab):
    source = """
    def run(messages, tool_results):
        return f"{[m['role'][0] for m in messages]} {messages[-1]['content']} {tool_results('clock')}"
    """
    lab.app(source, target={"python": "app:run", "conversation": True})
    tools = [{"name": "clock", "result": 1}, {"name": "clock", "result": 2}]
    output = "['u'] hi 1\n\n['u', 'a', 'u'] bye 2"
    lab.fixture("a", {"turns": ["hi", "bye"]}, expect={"output": output, "tools": tools})
    lab.fixture("b", {"text": "hi"}, "x")
    results = lab.run(code=1)
    assert results["a"]["status"] == "passed"
    assert "needs turns" in results["b"]["error"]


PROBE = """
import importlib.util, sys
async def run(n, tool_results):
    return [sys.version_info[1], importlib.util.find_spec("goldentool") is None, tool_results("add", n=n)]
"""


def probe(lab, minor, **target):
    lab.app(PROBE, target={"python": "app:run", **target})
    tools = [{"name": "add", "args": {"n": 1}, "result": 2}]
    lab.fixture("a", {"n": 1}, expect={"output": [minor, True, 2], "tools": tools})
    lab.run()
    assert not list(lab.root.glob("__pycache__"))


def test_the_projects_own_environment_is_used_and_needs_no_goldentool(lab):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    probe(lab, sys.version_info[1])
    lab.checkout.set(f"{HOME}/ruleset.yaml", target={"python": "app:run", "interpreter": "gone/python"})
    assert "cannot start" in lab.run(code=1)["a"]["error"]


def test_an_interpreter_that_may_not_see_our_files_is_handed_the_worker(lab):
    script = f'#!/bin/sh\ncase "$2" in *{SOURCE}*) exit 1;; esac\nexec {sys.executable} -S "$@"\n'
    lab.write("wrapper", script).chmod(0o755)
    probe(lab, sys.version_info[1], interpreter="./wrapper")


def test_a_target_runs_under_python_3_8(lab, old_python):
    probe(lab, 8, interpreter=old_python)
