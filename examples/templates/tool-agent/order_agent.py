"""A small agent to start from: a model reads the request, and tools do the work.

Its tools are answered from each fixture's `expect.tools`, so no real order is ever cancelled.
"""

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.request import Request, urlopen

MODEL = "smollm2-360m-instruct-q8"
EXAMPLES = {
    "Where is order 1200?": {"intent": "track", "order_id": "1200"},
    "Please cancel order 3300.": {"intent": "cancel", "order_id": "3300"},
}
PLAN = {
    "type": "object",
    "properties": {"intent": {"enum": ["track", "cancel"]}, "order_id": {"type": "string"}},
    "required": ["intent", "order_id"],
}


def read_request(message: str) -> dict[str, str]:
    messages = [{"role": "system", "content": "Say in JSON what the customer wants, and for which order."}]
    for question, plan in EXAMPLES.items():
        messages += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": json.dumps(plan)},
        ]
    body = {
        "model": MODEL,
        "temperature": 0,
        "messages": [*messages, {"role": "user", "content": message}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "plan", "schema": PLAN}},
    }
    key, base = os.environ["OPENAI_API_KEY"], os.environ["OPENAI_BASE_URL"]
    request = Request(f"{base}/chat/completions", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_header("Authorization", f"Bearer {key}")
    with urlopen(request) as response:
        reply = json.load(response)
    return json.loads(reply["choices"][0]["message"]["content"])


def handle(message: str, datasets: dict[str, Any], tool_results: Callable[..., Any]) -> str:
    plan = read_request(message)
    order_id = plan["order_id"]
    status = tool_results("get_order", order_id=order_id).get("status", "unknown")
    if plan["intent"] == "track":
        return f"Order {order_id} is {status}."
    if status not in datasets["policy"]["cancellable"]:
        tool_results("hand_over", order_id=order_id, reason=f"The order is {status}.")
        return f"Order {order_id} cannot be cancelled, as it is {status}. A colleague will contact you."
    tool_results("cancel_order", order_id=order_id)
    return f"Order {order_id} is cancelled."
