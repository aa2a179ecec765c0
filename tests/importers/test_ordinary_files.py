"""Files as applications and providers write them: what is harmless is let in, and the rest is noticed."""

import json

import pytest

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Reply, TokenCounts
from goldentool.providers.usage import usage_of
from tests.importers.peer_samples import DONE, USER

RUN = {"id": "a", "input": "Tidy", "output": "Done."}
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "shelves"}}
TEXT = {"type": "text", "text": "Done."}
RESPONSE = {
    "id": "resp_1",
    "object": "response",
    "status": "completed",
    "tools": [{"type": "web_search"}],
    "output": [{"type": "message", "role": "assistant", "content": [TEXT | {"type": "output_text"}]}],
}


def model_run(reply, *history, **keys):
    asked = {"messages": [*history, USER]}
    return {"id": "1", "run_type": "llm", "inputs": asked, "outputs": reply, **keys}


@pytest.mark.parametrize(
    "extra",
    [
        {"order": {"state": "cancelled"}},
        {"payment_status": "failed"},
        {"metadata": {"payment": {"status": "failed"}}},
        {"scores": [{"name": "helpful", "success": False}]},
        {"eval": {"success": False, "failed": True}},
        {"context": [{"title": "Codes", "error": "E42"}]},
        {"retries": [{"error": "timeout"}]},
        {"error_handling": "strict"},
        {"failure_mode": "vague"},
        {"failed_checks": ["tone"]},
        {"action": {"name": "login"}},
        {"status": "no_error"},
        {"tool_calls": 2},
    ],
)
def test_the_troubles_of_something_else_are_not_the_runs(read, extra):
    assert read([RUN | extra])[0].outcome.output == "Done."
    assert f"not read: {next(iter(extra))}" in read.warnings[0]


@pytest.mark.parametrize(
    ("extra", "holds"),
    [
        ({"status": "internal_error"}, "an error"),
        ({"status": "RUN_FAILED"}, "an error"),
        ({"status": "502 Bad Gateway"}, "an error"),
        ({"subtype": "error_max_turns"}, "an error"),
        ({"isSuccess": "false"}, "an error"),
        ({"stderr": "Traceback (most recent call last):\nKeyError"}, "an error"),
        ({"order": {"exception": "KeyError"}}, "an error"),
        ({"context": {"error": "KeyError"}}, "an error"),
        ({"scores": [{"traceback": "KeyError"}]}, "an error"),
        ({"log": [{"action": "erase", "action_input": "7"}]}, "a tool call"),
        ({"action": {"name": "erase", "input": {"shelf": 7}}}, "a tool call"),
        ({"raw": str({"tool_calls": [{"name": "erase", "args": None}]})}, "a tool call"),
        ({"messages": [USER, DONE | {"recipient": "functions.erase"}]}, "a tool call"),
        ({"messages": [USER, DONE | {"tools": ["erase"]}]}, "a tool call"),
    ],
)
def test_other_spellings_of_a_crash_or_a_call_are_refused(read, extra, holds):
    with pytest.raises(BadFile, match=f"could hold {holds}"):
        read([RUN | {"tools": []} | extra])


@pytest.mark.parametrize(
    "run",
    [
        {"messages": [USER, DONE, USER], "response": "Sorry"},
        {"messages": [USER, DONE], "structured_response": {"text": "Sorry"}},
    ],
)
def test_an_answer_beside_a_conversation_is_refused(read, run):
    with pytest.raises(BadFile, match="could hold an answer"):
        read([run])


@pytest.mark.parametrize(
    "run",
    [
        {"goal": "Tidy", "final": "Done.", "tool_call_count": 2},
        {"goal": "Tidy", "final": "Done.", "tool_calls": 2},
        {"goal": "Tidy", "final": "Done.", "tool": "erase"},
        {"messages": [USER, DONE | {"content": "Action: erase\nAction Input: 7"}, USER, DONE]},
        RUN | {"tools": [], "finish_reason": "tool_calls"},
    ],
)
def test_a_mention_of_calls_is_not_no_calls(read, run):
    assert read([run])[0].outcome.why_tools_unseen


@pytest.mark.parametrize(
    ("extra", "maps", "names"),
    [
        ({"tool_calls": 0}, [], []),
        ({"tool_calls": ["erase"]}, [], ["erase"]),
        ({"tool_calls": json.dumps([{"name": "erase"}])}, [], ["erase"]),
        ({"tools_used": ["erase"]}, ["tools=$.tools_used"], ["erase"]),
    ],
)
def test_calls_as_logs_abridge_them(read, extra, maps, names):
    assert [call.name for call in read([RUN | extra], maps=maps)[0].outcome.seen_tools()] == names


@pytest.mark.parametrize(
    ("run", "reply"),
    [
        (RUN | {"finishReason": "length"}, Reply("length")),
        ({"messages": [USER, DONE], "stop_reason": "max_tokens"}, Reply("length")),
        ({"messages": [USER, {"role": "assistant", "refusal": "No"}]}, Reply(refusal=True)),
        ({"messages": [USER, DONE | {"finish_reason": "content_filter"}]}, Reply("content_filter", False)),
        (RESPONSE, Reply("stop", False)),
        (
            model_run({"candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}]}),
            Reply("length", False),
        ),
        (
            model_run({"candidates": [{"content": {}, "finishReason": "SAFETY", "safetyRatings": [{}]}]}),
            Reply("content_filter", False),
        ),
        (model_run({"promptFeedback": {"blockReason": "OTHER"}}), Reply("content_filter", False)),
    ],
)
def test_how_a_reply_ended_is_read(read, run, reply):
    assert (read([run])[0].outcome.reply, read.warnings) == (reply, [])


@pytest.mark.parametrize(
    "run",
    [
        model_run({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        RESPONSE | {"status": "in_progress"},
        {"messages": [USER, {"role": "assistant", "parts": [TEXT | {"state": "streaming"}]}]},
    ],
)
def test_a_reply_that_failed_or_had_not_ended_is_a_crash(read, run):
    assert read([run])[0].outcome.error


def test_a_providers_own_search_hides_nothing(read):
    reply = {"role": "assistant", "content": [SEARCH, TEXT]}
    usage = {"server_tool_use": {"web_search_requests": 1}}
    outcome = read([model_run(reply | {"usage": usage}, USER, reply)])[0].outcome
    assert (outcome.output, outcome.seen_tools()) == ("Done.", [])


def test_a_finish_reason_that_only_the_graphs_state_keeps_is_read(read):
    state = {"messages": [USER, DONE | {"response_metadata": {"finish_reason": "length"}}]}
    graph = {"id": "0", "run_type": "chain", "outputs": state, "child_runs": [model_run(DONE)]}
    assert read([graph])[0].outcome.reply == Reply("length", False)


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        (
            {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}},
            TokenCounts(9, 2, 4),
        ),
        ({"input_tokens": 5, "output_tokens": 2, "cache_read_input_tokens": 4}, TokenCounts(9, 2, 4)),
        (
            {"inputTokens": 5, "outputTokens": 2, "totalTokens": 11, "cacheWriteInputTokens": 4},
            TokenCounts(9, 2, 0, 4),
        ),
        ({"promptTokenCount": 9, "candidatesTokenCount": 2, "thoughtsTokenCount": 3}, TokenCounts(9, 5)),
        ({"input": 5, "input_cached_tokens": 4, "output": 2, "total": 11}, TokenCounts(9, 2, 4)),
        ({"input_tokens": "9", "output_tokens": 2.0}, TokenCounts(9, 2)),
        ({"total_tokens": 11}, None),
        ({"input_tokens": 0, "output_tokens": 0}, None),
    ],
)
def test_tokens_are_counted_alike_in_every_spelling(counts, usage):
    assert usage_of(counts) == usage


def test_a_traces_tokens_are_those_of_all_its_model_calls_or_unknown(read):
    counts = {"prompt_tokens": 9, "completion_tokens": 2}
    counted, uncounted = model_run(DONE, **counts), model_run(DONE, id="2")
    graph = {"id": "0", "run_type": "chain", **counts}
    assert (
        read([graph | {"child_runs": [counted, uncounted | counts]}])[0].outcome.usage
        == [TokenCounts(9, 2)] * 2
    )
    assert read([graph | {"child_runs": [counted, uncounted]}])[0].outcome.usage == []


@pytest.mark.parametrize(
    ("given", "input"),
    [
        ({"args": ["Tidy"], "kwargs": {}}, "Tidy"),
        ({"args": [], "kwargs": {"shelf": 7}}, {"shelf": 7}),
        ({"args": ["Tidy"], "kwargs": {"shelf": 7}}, {"args": ["Tidy"], "kwargs": {"shelf": 7}}),
    ],
)
def test_a_traced_functions_arguments_are_the_input_that_a_target_takes(read, given, input):
    function = {"id": "0", "run_type": "chain", "inputs": given, "child_runs": [model_run(DONE)]}
    assert read([function])[0].input == input


def test_a_calls_timing_is_not_taken_for_its_arguments(read):
    [call] = read([RUN | {"tools": [{"name": "erase", "timing": {"ms": 3}}]}])[0].outcome.tools
    assert (call.name, call.args) == ("erase", {})


def test_a_time_in_another_form_is_refused_with_the_form_to_use(read):
    with pytest.raises(BadFile, match="is not a time such as 2026-01-31T"):
        read([model_run(DONE, start_time="01/02/2026 12:00")])


def test_spaces_around_a_cases_name_do_not_make_it_another(read):
    assert read("name,input,actual_output\n late ,Tidy,Done.\n", "goldens.csv")[0].id == "late"
