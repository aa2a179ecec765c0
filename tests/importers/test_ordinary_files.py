"""Files as applications and providers write them: what is harmless is let in, and the rest is noticed."""

import json

import pytest

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Reply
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
