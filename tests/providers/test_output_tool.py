"""pydantic-ai has the model hand in its output as a call to `final_result`."""

import json

import pytest

from goldentool.core.outcome import ToolCall
from tests.lab import HOME
from tests.service import chat

APP = """
from pydantic import BaseModel
from pydantic_ai import Agent

class Ticket(BaseModel):
    order: int
class Answer(BaseModel):
    note: str
    days: int
class Refusal(BaseModel):
    why: str

agent = Agent("openai-chat:m", output_type=OUTPUT)

@agent.tool_plain
def find(order: int) -> str:
    return "late"

def run(ticket: Ticket):
    return agent.run_sync(f"Order {ticket.order}").output
"""


def calling(name, **args):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
    reply = chat(None, "tool_calls", tool_calls=[call]) | {"id": "r", "created": 1}
    reply["choices"][0]["index"], reply["usage"]["total_tokens"] = 0, 9
    return reply


@pytest.mark.parametrize(
    ("output", "tool"), [("Answer", "final_result"), ("[Answer, Refusal]", "final_result_Answer")]
)
def test_the_output_is_not_compared_again_as_a_call(lab, service, output, tool):
    lab.app(APP.replace("OUTPUT", output), ignore=["$.note"])
    lab("justify", "-m", "why")
    found, answer = calling("find", order=7), {"note": "Sorry", "days": 2}
    service.answers(found, calling(tool, **answer))
    lab("add", "bot/a", "--input", '{"order": 7}', "--call", "-m", "why")
    tools = lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["tools"]
    assert tools == [{"name": "find", "args": {"order": 7}, "result": "late"}]

    listed = {"output": answer, "tools": [*tools, {"name": tool, "args": answer}]}
    lab.fixture("listed", {"order": 7}, expect=listed, checks=[{"tool_called": tool}])
    lab.beside("recordings/listed.yaml", {"calls": lab.recording("a")})
    assert {result["status"] for result in lab.run("--jobs", 1).values()} == {"passed"}

    reworded = calling(tool, note="Our apologies", days=2)
    service.answers(found, calling(tool, note="No days"), reworded, found, reworded)
    results = lab.run("--live", "--jobs", 1, code=1)
    assert (results["a"]["status"], results["listed"]["status"]) == ("passed", "failed")


def test_a_real_tool_of_that_name_is_no_output():
    assert not ToolCall("final_result", {}, "saved").is_output and not ToolCall("final_results").is_output
