"""Stands in for a model that can call tools. `python -m tests.examples.scripted_model PORT` serves it."""

import json
import re
import sys

from tests.service import Service, chat

TOOLS = ("look_up_order", "refund_order", "final_result")


def answer(seen, order=None):
    """It calls, in turn, each of TOOLS that it is offered, on the customer's order unless given another."""
    messages = seen.body["messages"]
    asked = next(message["content"] for message in messages if message["role"] == "user")
    order = order or int(re.search(r"\d+", asked)[0])
    offered = {tool["function"]["name"] for tool in seen.body.get("tools", [])}
    called = {call["function"]["name"] for message in messages for call in message.get("tool_calls") or []}
    if name := next((name for name in TOOLS if name in offered - called), None):
        arguments = {"order": order} | ({"refunded": True} if name == "final_result" else {})
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call-{len(called)}", "type": "function", "function": function}
        reply = chat(None, "tool_calls", "scripted", usage=False, tool_calls=[call])
    else:
        text = f"Order {order} is refunded." if offered else json.dumps({"order": order})
        reply = chat(text, model="scripted", usage=False)
    reply["choices"][0]["index"] = 0
    return {"id": f"reply-{len(called)}", "created": 1, **reply}


if __name__ == "__main__":
    server = Service(int(sys.argv[1]))
    server.answer = answer
    server.over.wait()
