import json

import pytest

from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.outcome import Outcome, ToolCall
from tests.importers.peer_samples import ARGS, ASKS, CHAT, CHAT_CALL, DONE, OFFER, TOLD, USER

RUN = {"id": "a", "input": "Tidy", "output": "Done."}
CALL = {"name": "erase", "args": ARGS}


def said(*parts, **keys):
    return {"messages": [USER, {"role": "assistant", "content": list(parts), **keys}]}


@pytest.mark.parametrize(
    "beside",
    [
        {"tool_calls": [CHAT_CALL]},
        {"toolCalls": [{"toolCallId": "c1", "toolName": "erase", "input": ARGS}]},
        {"tools": [], "messages": CHAT},
        {"tools": [CALL], "tool_calls": [CHAT_CALL], "messages": CHAT},
        {"tools": [OFFER], "function_calls": [{"name": "erase", "parameters": ARGS}]},
        {"observations": [{"id": "o", "type": "TOOL", "name": "erase", "input": ARGS}]},
    ],
)
def test_calls_beside_an_output_are_read_once(read, beside):
    outcome = read([RUN | beside])[0].outcome
    assert (outcome.output, [(call.name, call.args) for call in outcome.tools]) == (
        "Done.",
        [("erase", ARGS)],
    )


@pytest.mark.parametrize(
    ("run", "name", "holds", "place"),
    [
        (RUN | {"steps": [CALL]}, "steps", "a tool call", "$.steps[0]"),
        (RUN | {"meta": {"log": json.dumps([CALL])}}, "meta", "a tool call", "$.meta.log[0]"),
        (RUN | {"tools": [], "used_tools": ["erase"]}, "used_tools", "a tool call", "$.used_tools[0]"),
        (RUN | {"exception": "KeyError"}, "exception", "an error", "$.exception"),
        (RUN | {"status": "timed_out"}, "status", "an error", "$.status"),
        (RUN | {"meta": {"exit_code": 137}}, "meta", "an error", "$.meta.exit_code"),
        (RUN | {"output": "", "answer": "Sorry"}, "answer", "an answer", "$.answer"),
        (
            RUN | {"tools": [{"name": "erase", "payload": ARGS}]},
            "payload",
            "a call's arg",
            "$.tools[0].payload",
        ),
        (RUN | {"ideal": "21"}, "ideal", "an expectation", "$.ideal"),
        (RUN | {"referenceAnswer": "21"}, "referenceAnswer", "an expectation", "$.referenceAnswer"),
        (said({"type": "act", "do": "erase"}), "act", "an answer", "$.messages[1].content[0]"),
        (said(body="Sorry"), "body", "an answer", "$.messages[1].body"),
        (said("Done.", metadata={"call": CALL}), "metadata", "a tool call", "$.messages[1].metadata.call"),
    ],
)
def test_an_unknown_part_that_matters_is_named_with_its_place_and_flag(read, run, name, holds, place):
    with pytest.raises(BadFile) as raised:
        read([RUN, run], importing=True)
    cause = raised.value.cause
    assert raised.value.line == 2 and f"could hold {holds}" in cause and f"(at {place})" in cause
    assert cause.endswith(f"--ignore-part {name}")
    assert len(read([RUN, run], ignored=[name], importing=True)) == 2 and read.warnings == []


def test_the_advised_map_reads_the_part(read):
    with pytest.raises(BadFile, match=r"--map tools=\$\.steps,"):
        read([RUN | {"steps": [CALL]}])
    assert read([RUN | {"steps": [CALL]}], maps=["tools=$.steps"])[0].outcome.tools == [
        ToolCall("erase", ARGS)
    ]


@pytest.mark.parametrize(
    "extra",
    [
        {"latency_ms": 3, "status": "ok", "error_count": 0, "exception": None, "target_language": "de"},
        {"meta": {"tools": ["erase"], "tool_choice": "auto", "function_call": "auto", "fail_on_error": True}},
        {"usage": {"server_tool_use": {"web_search_requests": 0}, "tool_call_count": 0}},
        {"config": {"name": "gpt", "parameters": {"temperature": 0}, "tools": [OFFER]}, "run_type": "eval"},
        {"tools": [CALL], "raw": {"choices": [{"message": ASKS}]}},
    ],
)
def test_other_unknown_keys_get_one_warning_for_the_file(read, extra):
    assert [trace.outcome.output for trace in read([RUN | extra] * 3, importing=True)] == ["Done."] * 3
    [warning] = read.warnings
    assert list(extra)[-1] in warning


@pytest.mark.parametrize(
    "run",
    [
        RUN,
        RUN | {"messages": [USER]},
        RUN | {"tools": [OFFER]},
        RUN | {"tools": [], "output": ASKS},
        {"messages": [USER, TOLD, DONE]},
        {"messages": [USER, DONE | {"finish_reason": "tool_calls"}]},
        {"messages": [USER, DONE | {"content": '<tool_call>{"name": "erase"}</tool_call>'}, USER, DONE]},
        {"goal": "Tidy", "final": "Done.", "did": ["erase"]},
        {"messages": [USER, DONE | {"content": json.dumps([CHAT_CALL])}]},
    ],
)
def test_calls_that_were_not_seen_are_not_no_calls(read, run):
    assert read([run])[0].outcome.why_tools_unseen


@pytest.mark.parametrize(
    "run",
    [
        RUN | {"error": "reset"},
        {"messages": CHAT, "error": {"message": "reset"}},
        said("Your loan is", {"type": "error", "errorText": "reset"}),
        said("Your loan is", finish_reason="error"),
    ],
)
def test_a_run_that_crashed_has_no_output_whatever_it_said(read, run):
    outcome = read([run])[0].outcome
    assert outcome == Outcome(error=outcome.error, tools=outcome.tools) and outcome.error


def test_a_providers_own_tools_are_not_counted_and_that_is_said(read):
    [trace] = read([said({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}, "Done.")])
    assert trace.outcome.tools == [] and "built-in tools" in read.warnings[0]


LOG = {
    "n": 7,
    "request": {"question": "How long?"},
    "answer": "21",
    "log": [{"calls": [CALL]}, {"calls": []}],
}
MAPS = ["id=n", "input.q=$.request.question", "output=$.answer", "tools=$.log[*].calls"]


@pytest.mark.parametrize("values", [[LOG], [{"rows": [LOG]}]])
def test_maps_read_any_other_json(read, values):
    [trace] = read(values, maps=MAPS)
    assert (trace.id, trace.input, read.warnings) == ("7", {"q": "How long?"}, [])
    assert trace.outcome == Outcome("21", tools=[ToolCall("erase", ARGS)])


def test_an_empty_cell_is_no_output_under_a_map_either(read):
    traces = read(
        "Question,Answer\nHow long?,21\nWhere?,\n", "a.csv", maps=["input=Question", "output=Answer"]
    )
    assert [trace.outcome for trace in traces] == [Outcome("21"), Outcome()]


def test_maps_read_any_other_table(read):
    table = "Report\nID;Customer Question;Answer;Seen;tags\na;How long?;0123;March;x, y\n"
    [trace] = read(table, "a.csv", maps=["input=customer question", "output=$.answer"])
    assert (trace.id, trace.input, trace.outcome, trace.tags) == (
        "a",
        "How long?",
        Outcome("0123"),
        ("x", "y"),
    )
    assert "not read: Seen." in read.warnings[0]


@pytest.mark.parametrize(
    ("maps", "cause"),
    [
        ([*MAPS[:2], MAPS[3], "output=$.answer", "expected=$.idael"], r"expected=\$.idael matches nothing"),
        (["output=$.anwser"], r"output=\$.anwser matches nothing"),
        (MAPS[:3], "'log' is not understood, and could hold a tool call"),
        (["reply=$.answer"], "the fields are id, input"),
        (["output=$.a b"], "a name with a space"),
        (["input=$.n", "input.q=$.n"], "fills input twice"),
    ],
)
def test_a_map_that_cannot_be_right_is_refused(read, maps, cause):
    with pytest.raises(GoldenError, match=cause):
        read([LOG], maps=maps)


@pytest.mark.parametrize("name", ["runs.yaml", "runs"])
def test_a_yaml_list_is_runs(read, name):
    traces = read("# agreed\n- id: a\n  input: NO, thanks\n  output: [1]\n\n- {id: b, output: 2}\n", name)
    assert [(t.line, t.id, t.outcome.output) for t in traces] == [(2, "a", [1]), (6, "b", 2)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<runs><run/></runs>\n"),
        ("a.txt", "Dear all, hello\n"),
        ("a.json", '{"question": "?"}'),
        ("a.toml", "[tool]\n"),
        ("a.md", "- milk\n- eggs\n"),
        ("a.parquet", b"PAR1\x15\xff"),
        ("a.json", '{"answer": "21", "steps": [{"input": 7, "output": 21}]}'),
    ],
)
def test_an_unknown_format_is_called_that(read, name, content):
    with pytest.raises(BadFile, match=r"unknown format: .* The known formats are csv, .*langfuse"):
        read(content, name)


@pytest.mark.parametrize("above", ["a,Tidy,Done\n", "a,,Done\n", "Title\na,Tidy,Done\n\n"])
def test_a_run_above_a_tables_header_is_refused(read, above):
    with pytest.raises(BadFile, match="lies above the header"):
        read(above + "id,input,output\nb,Tidy,Done\n", "a.csv")


def test_a_row_that_may_be_a_title_is_named(read):
    assert len(read("Exported,today,\n\nid,input,output\nb,Tidy,Done\n", "a.csv")) == 1
    assert read.warnings == ["a.csv: line 1 lies above the header, and was taken for a title"]
