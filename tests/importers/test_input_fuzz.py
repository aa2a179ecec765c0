import json
from contextlib import suppress

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Outcome
from goldentool.core.values import equal, parse_json
from goldentool.store.table import read_table
from tests.importers.otel_samples import EVENTS, NUMBERED, TODAY, jaeger, otlp
from tests.importers.peer_samples import ASKS, batch_result, files
from tests.importers.test_conversations import ANTHROPIC, CHAT, GEMINI, RESPONSES
from tests.providers.mutations import damaged_bytes, damaged_values, fuzz

RUNS = [
    [{"id": 1, "input": {"a": 1}, "output": "x", "tags": ["t"]}, {"input": 1, "failure": "X"}],
    [{"goal": "g", "tools": [{"name": "f", "args": {}, "result": 1, "error": "e"}], "final": "f"}],
    *([{"messages": messages}] for messages in (CHAT, RESPONSES, ANTHROPIC, GEMINI)),
    *([export(spans)] for export in (otlp, jaeger) for spans in (TODAY, NUMBERED, EVENTS)),
    *files().values(),
    [batch_result(ASKS)],
    [{"cases": [{"name": "a", "inputs": 1, "expected_output": 2, "evaluators": [{"Contains": "x"}]}]}],
]
TABLE = b'Title\nid,input.a,output.n:number,tools,tags\na,"x, y",1,[],"p;q"\nb,{},2,,\n'
FILES = [TABLE, *(json.dumps(run, indent=1).encode() for run in RUNS[:7]), json.dumps(RUNS[1][0]).encode()]


def well_formed_or_refused(read, content):
    with suppress(BadFile):
        traces = read(content, "runs")
        assert traces
        for trace in traces:
            assert msgspec.convert(trace.outcome.plain(), Outcome) == trace.outcome
            assert all(type(text) is str for text in (trace.id or "", *trace.models, *trace.tags))


@fuzz
@given(damaged_values(RUNS))
def test_damaged_values_give_runs_or_a_bad_file(read, values):
    well_formed_or_refused(read, values)


@fuzz
@given(damaged_bytes(FILES))
def test_damaged_bytes_give_runs_or_a_bad_file(read, data):
    well_formed_or_refused(read, data)


@fuzz
@given(damaged_bytes([TABLE]))
def test_a_damaged_table_gives_even_rows_or_a_bad_file(data):
    with suppress(BadFile):
        assert len({tuple(row) for row in read_table(data, "t.csv")}) <= 1


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)


@fuzz
@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8))
def test_a_line_reads_as_the_strict_parser_reads_it(read, value):
    assert equal(read([{"output": value}])[0].outcome.output, parse_json(json.dumps(value)))
