import gzip
import json
import sys
import tracemalloc

import pytest
from msgspec import UNSET

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile
from goldentool.core.outcome import Outcome, Reply, ToolCall
from goldentool.importers.reading import RunFile, read_traces
from goldentool.importers.spans import gathering
from goldentool.store import archives
from tests.importers import peer_samples as samples
from tests.importers.otel_samples import otlp, span
from tests.importers.peer_samples import ANSWER, ARGS, ASK, ASKS, CHAT, DONE, RESULT, USER

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

ERASED = ToolCall("erase", ARGS, RESULT)
FILES = samples.files()


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_run_and_no_warning(read, name):
    [trace] = read(FILES[name])
    assert trace.input in (ASK, {"turns": [ASK]})
    assert (trace.outcome.output, trace.outcome.tools, read.warnings) == (ANSWER, [ERASED], [])


@pytest.mark.parametrize("name", FILES)
def test_a_crash_leaves_no_output_in_any_format(read, name):
    [trace] = read(samples.files("connection reset")[name])
    assert trace.outcome.error and trace.outcome.output is UNSET


@pytest.mark.parametrize("name", samples.MESSAGES)
def test_each_bare_list_of_messages_is_a_run(read, name):
    messages = samples.MESSAGES[name]
    assert [trace.outcome.tools for trace in read([messages, messages])] == [[ERASED]] * 2
    assert [trace.outcome.tools for trace in read(json.dumps(messages, indent=1), "a.json")] == [[ERASED]]


def test_a_converse_reply_ends_its_conversation(read):
    *asked, answer = samples.MESSAGES["converse"]
    [trace] = read([{"messages": asked, "output": {"message": answer}, "stopReason": "max_tokens"}])
    assert trace.outcome == Outcome(ANSWER, tools=[ERASED], reply=Reply("length", False))


def test_a_batch_has_requests_and_results(read):
    request = {
        "custom_id": "t",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {"messages": [USER]},
    }
    failed = {"custom_id": "u", "response": {"status_code": 429, "body": {"error": {"message": "busy"}}}}
    asked, answered, refused = read([request, samples.batch_result(ASKS), failed])
    assert (asked.id, asked.input, asked.outcome) == ("t", {"turns": [ASK]}, Outcome())
    assert (answered.id, answered.outcome) == (
        "t",
        Outcome("", tools=[ToolCall("erase", ARGS)], reply=Reply("tool_calls", False)),
    )
    assert refused.outcome == Outcome(error="HTTP 429: busy")


@pytest.mark.parametrize(
    "line",
    [
        {"messages": [USER, DONE | {"weight": 1}], "tools": [samples.OFFER], "parallel_tool_calls": False},
        {"input": {"messages": [USER]}, "preferred_output": [DONE], "non_preferred_output": [ASKS]},
        {"prompt": ASK, "completion": ANSWER},
    ],
)
def test_fine_tuning_files(read, line):
    [trace] = read([line])
    assert (trace.outcome, read.warnings) == (Outcome(ANSWER, tools=[]), [])


def test_a_dataset_has_cases_with_no_run(read):
    text = """# yaml-language-server: $schema=cases.json
cases:
- name: how long?
  inputs: {question: How long is a loan?}
  expected_output: 21 days
  evaluators: [{Contains: '21'}, {LLMJudge: polite}]
- inputs: Hello
evaluators: [EqualsExpected, {IsInstance: str}]
"""
    named, bare = read(text, "cases.yaml", importing=True)
    is_text = {"schema": {"type": "string"}}
    assert named.id.startswith("how-long-") and named.outcome == Outcome()
    assert named.stated == {"expect": {"output": "21 days"}, "checks": [{"contains": "21"}, is_text]}
    assert (bare.id, bare.input, bare.stated) == (None, "Hello", {"checks": [is_text]})
    assert "the evaluator LLMJudge" in read.warnings[0]


def test_a_golden_with_no_run_states_what_it_expects(read):
    golden = {
        "input": ASK,
        "actual_output": None,
        "expected_output": "x",
        "expected_tools": [{"name": "erase"}],
    }
    [trace] = read([golden], importing=True)
    assert trace.outcome == Outcome()
    assert trace.stated == {
        "expect": {"output": "x", "tools": [{"name": "erase", "args": {}}]},
        "compare_tools": {"ignore": ["$[*].args"]},
    }


@pytest.mark.parametrize(
    ("target", "score", "stated"),
    [
        (" done", "C", {"checks": [{"name": "target", "contains": {"any": ["done"], "ignore_case": True}}]}),
        (["Kept.", "Left."], "I", {"expect": {"output": "Kept."}}),
        ("says that it is tidy", "C", {}),
    ],
)
def test_an_answer_that_inspect_scored_wrong_is_no_expectation(read, target, score, stated):
    log = samples.inspect_log()
    log["samples"][0] |= {"target": target, "scores": {"s": {"value": score}}}
    assert read([log], importing=True)[0].stated == stated
    assert bool(read.warnings) == (not stated)


def archive(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as zipped:
        for name, value in files.items():
            zipped.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
    return str(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_file_is_a_log_in_a_zip_archive(tmp_path, method):
    header = samples.inspect_log()
    [sample] = header.pop("samples")
    sample |= {"input": "attachment://a1", "attachments": {"a1": ASK}}
    files = {"_journal/start.json": {}, "samples/t_epoch_1.json": sample}
    [trace] = read_traces(archive(tmp_path / "a.eval", files | {"header.json": header}, method))
    assert (trace.id, trace.input, trace.outcome) == (
        "t",
        ASK,
        Outcome(ANSWER, tools=[ERASED], reply=Reply("stop", False)),
    )
    *_, unfinished = read_traces(archive(tmp_path / "a.eval", files, method))
    assert "the evaluation did not finish" in unfinished.outcome.error


def test_an_archive_past_the_limits_is_refused(tmp_path, monkeypatch):
    def refusal(files):
        with pytest.raises(BadFile) as raised:
            list(read_traces(archive(tmp_path / "a.eval", files)))
        return raised.value.cause

    assert "unknown format: it is a zip archive" in refusal({"sheet.xml": b""})
    assert "nested more than" in refusal({"header.json": b"[" * 100_000})
    monkeypatch.setattr(archives, "FILE_BYTES", 2**20)
    assert "times its size" in refusal({"header.json": b" " * 2**22})
    monkeypatch.setattr(archives, "ZIP_EXPANSION", 10**6)
    assert "header.json is over 1 MiB" in refusal({"header.json": b" " * 2**22})


@pytest.mark.parametrize(("name", "text"), [("a.json", "[\n" + "1,\n" * 20), ("a.yaml", "- 1\n" * 20)])
def test_a_document_of_too_many_lines_is_refused(read, monkeypatch, name, text):
    monkeypatch.setattr("goldentool.store.lines.DOCUMENT_LINES", 10)
    with pytest.raises(BadFile, match=":1: the document that starts here is over 10 lines"):
        read(text, name)


def test_endless_blank_lines_are_refused(read):
    with pytest.raises(BadFile, match="nothing but blank lines"):
        read(gzip.compress(b"\n" * 2**20), "a.jsonl.gz")


def test_json_in_texts_counts_towards_the_nesting(read):
    value = "x"
    for _ in range(3):
        for _ in range(80):
            value = [value]
        value = json.dumps(value)
    with pytest.raises(BadFile, match="'zork' is not understood"):
        read([{"output": 1, "zork": value}])


@pytest.mark.parametrize("name", ["own", "bare list", "deepeval", "langsmith"])
def test_memory_does_not_grow_with_the_lines(tmp_path, monkeypatch, name):
    monkeypatch.setattr(gathering, "OPEN_TRACES", 5)
    monkeypatch.setattr(gathering, "CLOSED_IDS", 5)
    monkeypatch.setattr("goldentool.importers.reading._HEAD_LINES", 1)
    text = "".join(json.dumps(value) + "\n" for value in FILES[name]).replace(ANSWER, "Done. " * 500)

    def peak(runs):
        (tmp_path / "a.jsonl").write_text("".join(text.replace('"t"', f'"t{n}"') for n in range(runs)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_traces(str(tmp_path / "a.jsonl"))) == runs
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10) + 50_000 > peak(40)


@pytest.mark.parametrize("export", [samples.langsmith, samples.langfuse, samples.openinference])
def test_a_last_model_call_that_failed_is_a_crash_whatever_the_root_says(read, export):
    *rows, last = samples.steps(None)
    assert read(export([*rows, (*last[:-1], "HTTP 503")]))[0].outcome.error


def test_a_failure_that_the_run_got_over_is_no_crash(read):
    rows = samples.steps(None)
    retried = [*rows, ("e", "a", 5, 6, "llm", "chat", {"messages": CHAT[:3]}, None, "HTTP 503")]
    assert read(samples.langsmith(retried))[0].outcome.output == ANSWER


@pytest.mark.parametrize(
    ("attributes", "finish"),
    [
        ({"completion.0.content": "Do", "response.stop_reason": "max_tokens"}, "length"),
        ({"completion.0.content": "Do", "completion.0.stop_reason": "max_tokens"}, "length"),
        ({"completion.0.content": "Do", "response.finish_reason": "end_turn"}, "stop"),
        (
            {"completion.0.role": "thinking", "completion.0.content": "hm", "completion.1.role": "assistant"}
            | {"completion.1.content": "Do", "completion.1.finish_reason": "max_tokens"},
            "length",
        ),
    ],
)
def test_anthropics_stop_reason(read, attributes, finish):
    [trace] = read(
        [otlp([span("1", "", 1, 2, {"system": "Anthropic", "prompt.0.content": ASK} | attributes)])]
    )
    assert trace.outcome == Outcome("Do", tools=[], reply=Reply(finish, False))


def test_anthropics_numbered_blocks_are_one_reply(read):
    blocks = {"completion.0.content": "Wait", "completion.1.tool_calls.0.name": "erase"}
    [trace] = read([otlp([span("1", "", 1, 2, {"system": "anthropic"} | blocks)])])
    assert trace.outcome == Outcome("Wait", tools=[ToolCall("erase")])


def test_an_export_that_lacks_steps_does_not_say_that_no_call_was_made(read):
    root, *_, last = samples.langsmith(samples.steps(None, with_tool=False))
    uncaptured = span("2", "", 0, 1, {"operation.name": "chat"}), span("3", "", 2, 3, {"completion": ANSWER})
    for values in (
        [root],
        [root | {"child_run_ids": ["b", "d"]}, last],
        [{"id": "t", "htmlPath": "/t", "input": ASK, "output": ANSWER, "observations": ["b", "c"]}],
        [otlp(uncaptured)],
    ):
        [trace] = read(values)
        assert trace.outcome.output == ANSWER and trace.outcome.why_tools_unseen


@pytest.mark.parametrize(
    ("name", "runs", "asked", "answer", "calls"),
    [
        ("langfuse-google-adk-2025-08-28.json", 1, "hi", "Hello Langfuse", ["say_hello"]),
        ("langfuse-langgraph-python-2025-08-22.json", 1, "Search the web", "The search for", ["Web-Search"]),
        ("langfuse-openai-agents-2025-09-30.json", 1, "What's the weather", "The weather", ["get_weather"]),
        ("deepeval-goldens.csv", 15, "What is the tallest", "Mount Everest", ["mountain_lookup"]),
        ("deepeval-goldens.json", 15, "What is the tallest", "Mount Everest", []),
        ("inspect-log.json", 1, "Is the following", "Yes", []),
    ],
)
def test_real_exports_import_and_pass_against_themselves(lab, shared_data, name, runs, asked, answer, calls):
    path, account = shared_data / "peer-exports" / name, Account(wants_expectations=True)
    first = next(read_traces(str(path), account=account))
    assert first.input.startswith(asked) and first.outcome.output.startswith(answer)
    assert [call.name for call in first.outcome.tools or ()] == calls
    lab.ruleset()
    assert "warning" not in lab("import", "bot", path, "-m", "approved runs").err
    assert [result["status"] for result in lab.run("--outputs", path).values()] == ["passed"] * runs
    assert len(list(RunFile(str(path)).read(warnings := []))) == runs and not warnings


def test_a_trace_with_more_tool_calls_than_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("goldentool.importers.spans.calls.TOOL_SPANS", 0)
    with pytest.raises(BadFile, match="one trace has 1 spans of tool calls, and the limit is 0"):
        read(json.dumps(FILES["otlp"][0]))
