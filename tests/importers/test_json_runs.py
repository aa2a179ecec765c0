import gzip
import io
import json
import sys

import pytest
from msgspec import UNSET

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Outcome, ToolCall, Trace
from goldentool.importers.reading import read_traces

RUNS = [
    {"id": "a", "input": {"t": "café\u2028x"}, "output": 2**70},
    {"id": 7, "input": "", "failure": "EMPTY"},
]
LINES = "".join(json.dumps(run, ensure_ascii=False) + "\n" for run in RUNS)
CLEAN = [("a", {"t": "café\u2028x"}, Outcome(2**70)), ("7", "", Outcome(failure="EMPTY"))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL", "\ufeff\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace("\n", "\r")),
        ("a.jsonl", LINES.replace("\n", "\n\ufeff")),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("a.json", LINES),
        ("a.txt", json.dumps(RUNS)),
        ("a.jsonl", json.dumps(RUNS, indent=2)),
        ("a", "\n".join(json.dumps(run, indent=2) for run in RUNS)),
        ("a.json", "\n".join(json.dumps(run).replace(', "input"', '\n, "input"') for run in RUNS)),
    ],
)
def test_every_layout_gives_the_same_runs(read, name, content):
    assert [(t.id, t.input, t.outcome) for t in read(content, name)] == CLEAN


def test_standard_input_is_read_and_left_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LINES.encode())))
    assert [trace.id for trace in read_traces("-")] == ["a", "7"]
    assert not sys.stdin.closed


def test_a_run_is_handed_over_before_the_next_line_is_parsed(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"output": 1}\nbroken\n')
    assert next(read_traces(str(tmp_path / "a.jsonl"))).outcome == Outcome(1)


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        ({"input": 1}, Outcome()),
        ({"output": None}, Outcome(None)),
        ({"output": 1, "failure": None, "error": None}, Outcome(1)),
        ({"output": None, "failure": "X"}, Outcome(failure="X")),
        ({"id": "a", "error": "timed out"}, Outcome(error="timed out")),
        ({"output": 1, "tools": []}, Outcome(1, tools=[])),
        ({"goal": "g", "error": "crash"}, Outcome(error="crash", tools=[])),
    ],
)
def test_outcomes(read, run, outcome):
    assert read([run])[0].outcome == outcome


def test_a_trace_keeps_its_calls_and_labels(read):
    tools = [
        {"id": "c1", "ms": 3, "name": "find", "args": {"n": 1}, "result": '{"a": 1}', "error": False},
        {"name": "pay", "arguments": '{"n": 2}', "error": "declined"},
    ]
    run = {"goal": "g", "tools": tools, "final": "f", "model": "m", "description": "d", "tags": ["t"]}
    calls = [ToolCall("find", {"n": 1}, '{"a": 1}'), ToolCall("pay", {"n": 2}, error="declined")]
    assert read([run]) == [Trace(1, None, "g", Outcome("f", tools=calls), True, ("m",), "d", ("t",))]


def test_a_missing_goal_is_left_to_the_checks(read):
    assert read([{"final": "f", "tags": 3}]) == [Trace(1, None, UNSET, Outcome("f", tools=[]), True)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"output": 1, "failure": "X"}', "not both"),
        (b'{"id": "a", "answer": 1}', "fits no shape"),
        (b'{"id": true, "output": 1}', "an id is"),
        (b'{"failure": 3}', "a failure is a code"),
        (b'{"output": 1, "tools": [{"args": {}}]}', "tool call 1 needs a name"),
        (b'{"output": {"a": 1, "a": 2}}', "'a' appears twice"),
        (b'{"output": {"a": 1, "a": "\\u003a"}}', "'a' appears twice"),
        (b'{"output": NaN}', "not a JSON number"),
        (b'{"output": 1e999}', "not a JSON number"),
        (b'{"output": "\\ud83d"}', "surrogate"),
        (b'{"output": "caf\xe9"}', "not UTF-8"),
        (b'{"output": 1', "not JSON"),
        (b'{"output": 1,', "not JSON"),
        (b'"text"', "a run is a JSON object"),
        (b'{"messages": [{"content": "hi"}]}', "message 1: it has no role"),
        pytest.param(b'{"output":' + b"[" * 200 + b"]" * 200 + b"}", "nested", id="deep"),
        pytest.param(b"[" * 100_000, "nested", id="very deep"),
    ],
)
def test_a_fault_names_its_line_and_cause(read, line, cause):
    with pytest.raises(BadFile, match=cause) as raised:
        read(b'{"output": 1}\n\n' + line + b'\n{"output": 1}\n')
    assert raised.value.line == 3


def test_a_fault_in_an_array_names_the_item(read):
    with pytest.raises(BadFile, match="json:4: item 2: this fits no shape"):
        read('[\n{"output":\n1},\n{}]', "a.json")


@pytest.mark.parametrize("content", ["", "\ufeff \n", "[]", "id,output\n"])
def test_a_file_with_no_run_is_refused(read, content):
    with pytest.raises(BadFile, match="holds no run"):
        read(content, "runs")


def test_an_unreadable_file_is_refused(read, tmp_path):
    with pytest.raises(BadFile, match="cannot be read: No such file"):
        list(read_traces(str(tmp_path / "absent")))
    with pytest.raises(BadFile, match="cannot be read"):
        read(gzip.compress(LINES.encode())[:-9], "a.jsonl.gz")
