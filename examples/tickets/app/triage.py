"""Routes a support ticket with one model call. It needs only the standard library."""

import json
import os
from pathlib import Path
from urllib.request import Request, urlopen

HERE = Path(__file__).parent


class EmptyTicket(ValueError):
    code = "EMPTY_TICKET"


def ask_model(ticket: str) -> dict[str, str]:
    schema = {
        "type": "object",
        "properties": {
            "summary": {"type": "string"},
            "next_action": {"enum": ["refund", "reply", "escalate"]},
        },
        "required": ["summary", "next_action"],
    }
    body = {
        "model": "smollm2-360m-instruct-q8",
        "temperature": 0,
        "messages": [
            {"role": "system", "content": (HERE / "prompt.txt").read_text(encoding="utf-8")},
            {"role": "user", "content": f"Ticket: {ticket}"},
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "triage", "schema": schema}},
    }
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    request = Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request) as response:
        return json.loads(json.load(response)["choices"][0]["message"]["content"])


def handle(ticket: str) -> dict[str, str]:
    if not ticket.strip():
        raise EmptyTicket
    answer = ask_model(ticket)
    return {"summary": answer["summary"], "next_action": answer["next_action"]}
