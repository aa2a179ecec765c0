from goldentool.core.outcome import ToolCall
from goldentool.providers.apis import ModelReply, read_reply, tool_calls
from goldentool.providers.calls import RequestedCall

CHAT = "/v1/chat/completions"
DONE = ModelReply(text="Done")


def calls(*made, error=None):
    return ModelReply(tool_calls=tuple(RequestedCall(id, "find", args) for id, args in made), error=error)


def history(*steps):
    messages = []
    for id, args, result in steps:
        messages.append(
            {"role": "assistant", "tool_calls": [{"id": id, "function": {"name": "find", "arguments": args}}]}
        )
        messages.append({"role": "tool", "tool_call_id": id, "content": result})
    return {"messages": messages}


def test_calls_from_before_the_run_are_left_out_even_if_ids_repeat():
    steps = [("c", "0", "old"), ("c", "1", "one"), ("c", "1", "again")]
    exchanges = [
        (CHAT, history(*steps[:1]), calls(("c", 1))),
        (CHAT, history(*steps[:2]), calls(("c", 1))),
        (CHAT, history(*steps), DONE),
    ]
    assert tool_calls(exchanges) == [ToolCall("find", 1, "one"), ToolCall("find", 1, "again")]


def test_an_unanswered_call_does_not_take_the_result_of_an_earlier_one_with_its_id():
    first = history(("c", "1", "one"))
    exchanges = [(CHAT, {}, calls(("c", 1))), (CHAT, first, calls(("c", 2))), (CHAT, first, DONE)]
    assert tool_calls(exchanges) == [ToolCall("find", 1, "one"), ToolCall("find", 2)]


def test_a_call_without_an_id_is_known_by_its_arguments():
    exchanges = [
        (CHAT, {}, calls((None, 1), (None, 2))),
        (CHAT, history(("x", "2", "two"), ("y", "1", "one")), DONE),
    ]
    assert tool_calls(exchanges) == [ToolCall("find", 1, "one"), ToolCall("find", 2, "two")]


def test_a_result_is_found_when_the_provider_keeps_the_history():
    request = {
        "previous_response_id": "r",
        "input": [{"type": "function_call_output", "call_id": "c", "output": "one"}],
    }
    exchanges = [("/v1/responses", {"input": "Hi"}, calls(("c", 1))), ("/v1/responses", request, DONE)]
    assert tool_calls(exchanges) == [ToolCall("find", 1, "one")]


def test_a_call_in_a_reply_that_broke_off_was_never_made():
    assert tool_calls([(CHAT, {}, calls(("a", "{"), error="cut")), (CHAT, {}, calls(("b", 1)))]) == [
        ToolCall("find", 1)
    ]


def test_a_call_that_the_provider_made_to_an_mcp_server_counts():
    item = {"type": "mcp_call", "id": "m", "name": "find", "arguments": "1", "output": "one"}
    reply = read_reply("/responses", 200, {"status": "completed", "output": [item]})
    assert (tool_calls([("/responses", {}, reply)]), reply.finish_reason) == (
        [ToolCall("find", 1, "one")],
        "stop",
    )
