import json

import pytest
from msgspec import UNSET

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Outcome, Reply, ToolCall, Trace
from goldentool.importers.formats import otel
from goldentool.importers.reading import read_traces
from goldentool.importers.spans import gathering
from tests.importers.otel_samples import (
    CALL,
    EVENTS,
    FINAL,
    GOAL,
    NUMBERED,
    TODAY,
    TOOL,
    jaeger,
    otlp,
    pairs,
    span,
)

FOUND = ToolCall("find", {"n": 12}, "paid")
RUN = Trace(1, "t", "Refund 12", Outcome("Done", tools=[FOUND], reply=Reply("stop", False)), True, ("m-1",))


@pytest.mark.parametrize("export", [otlp, jaeger])
@pytest.mark.parametrize("spans", [TODAY, NUMBERED, EVENTS])
def test_every_convention_and_export_gives_the_same_run(read, export, spans):
    assert read(json.dumps(export(spans), indent=1), "a.json") == [RUN]


def test_spans_may_be_spread_over_lines_and_sent_twice(read):
    lines = [otlp([s, s | {"trace": "u"}]) for s in TODAY + TODAY]
    assert [(t.id, t.outcome) for t in read(lines)] == [("t", RUN.outcome), ("u", RUN.outcome)]


def test_events_may_come_as_log_records(read):
    records = [
        {
            "traceId": "t",
            "spanId": s["id"],
            "eventName": name,
            "body": {"kvlistValue": {"values": pairs(body)}},
        }
        for s in EVENTS
        for name, body in s["events"]
    ]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    assert read([logs, otlp([s | {"events": ()} for s in EVENTS])]) == [RUN]


@pytest.mark.parametrize("export", [otlp, jaeger])
def test_a_failed_call_and_its_retry_are_two_calls(read, export):
    [trace] = read([export([span("1", "", 1, 2, TOOL, error="busy"), span("2", "", 3, 4, TOOL)])])
    assert trace.input is UNSET
    assert trace.outcome.tools == [ToolCall("find", {"n": 12}, "paid", "busy"), FOUND]


def test_a_failed_last_model_call_is_an_error_and_not_the_reply_before_it(read):
    [trace] = read([otlp([*TODAY[:3], span("5", "1", 8, 9, {"input.messages": [GOAL]}, error="HTTP 500")])])
    assert trace.outcome == Outcome(error="HTTP 500", tools=[FOUND])


def test_earlier_turns_are_not_part_of_the_run(read):
    later = {"role": "user", "parts": [{"type": "text", "content": "Thanks"}]}
    [trace] = read(
        [otlp([span("1", "", 1, 2, {"input.messages": [GOAL, CALL, later], "output.messages": [FINAL]})])]
    )
    assert (trace.input, trace.outcome.tools) == ("Thanks", [])


def test_an_agents_own_calls_count_when_no_span_below_shows_them(read):
    [trace] = read([otlp([TODAY[4]])])
    assert trace.outcome == RUN.outcome


def test_traces_are_handed_over_while_the_file_is_read(monkeypatch):
    monkeypatch.setattr(gathering, "OPEN_TRACES", 2)
    lines = (json.dumps(otlp([TODAY[3] | {"trace": str(n)}])) for n in range(10))
    assert next(otel.OtelRuns().read(lines, "a")).id == "0"
    assert len(list(lines)) == 7


def test_a_span_that_comes_after_its_trace_was_closed_is_refused(read, monkeypatch):
    monkeypatch.setattr(gathering, "OPEN_TRACES", 1)
    with pytest.raises(BadFile, match=":3: the spans of trace t lie too far apart"):
        read([otlp([TODAY[0]]), otlp([TODAY[0] | {"trace": "u"}]), otlp([TODAY[1]])])


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"request.model": "m"}, "turn on content capture"),
        ({"input.messages": '[{"role": "us'}, "trace t: .* cut"),
    ],
)
def test_spans_without_readable_content_are_refused(read, attributes, cause):
    with pytest.raises(BadFile, match=cause):
        read([otlp([span("1", "", 1, 2, attributes)])])


def test_real_exports(shared_data):
    counts = []
    for path in sorted((shared_data / "otel-traces").glob("*.json")):
        [trace], text = read_traces(str(path)), path.read_text()
        values = {}

        def collect(pair, values=values):
            if "key" in pair:
                values.setdefault(pair["key"], []).append(pair["value"])
            return pair.get("stringValue", pair)

        json.loads(text, object_hook=collect)
        assert {trace.input} == set(values["gen_ai.prompt.1.content"])
        assert [trace.outcome.output] == values["gen_ai.completion.0.content"]
        assert [call.name for call in trace.outcome.tools] == values.get("gen_ai.tool.name", [])
        assert [call.result for call in trace.outcome.tools] == values.get("gen_ai.prompt.3.content", [])
        assert trace.models[0] == values["gen_ai.response.model"][0]
        assert trace.outcome.reply.finish_reason == "stop"
        counts.append(len(trace.outcome.tools))
    assert counts == [0, 1]
