"""pydantic-ai has the model hand in its output as a call to `final_result`."""

import json

from goldentool.core.outcome import ToolCall
from tests.lab import HOME
from tests.service import chat

APP = """
from pydantic import BaseModel
from pydantic_ai import Agent

class Ticket(BaseModel):
    order: int
    may_refuse: bool
class Answer(BaseModel):
    note: str
    days: int
class Refusal(BaseModel):
    why: str

def find(order: int) -> str:
    return "late"

def run(ticket: Ticket):
    output = [Answer, Refusal] if ticket.may_refuse else Answer
    agent = Agent("openai-chat:m", output_type=output, tools=[find])
    return agent.run_sync(f"Order {ticket.order}").output
"""


def calling(name, **args):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
    reply = chat(None, "tool_calls", tool_calls=[call]) | {"id": "r", "created": 1}
    reply["choices"][0]["index"], reply["usage"]["total_tokens"] = 0, 9
    return reply


def test_the_output_is_not_compared_again_as_a_call(lab, service):
    """The call has another name where there are several kinds of output."""
    names = {"one": "final_result", "two": "final_result_Answer"}
    tickets = {name: {"order": 7, "may_refuse": name == "two"} for name in names}
    lab.app(APP, ignore=["$.note"])
    lab("justify", "-m", "why")
    found, answer = calling("find", order=7), {"note": "Sorry", "days": 2}
    service.answers(*(reply for tool in names.values() for reply in (found, calling(tool, **answer))))
    lab.checkout.lines("../tickets.jsonl", *({"id": name, "input": tickets[name]} for name in names))
    lab("import", "bot", "../tickets.jsonl", "--call", "--yes", "-m", "why")
    live = []
    for name, tool in names.items():
        tools = lab.load(f"{HOME}/fixtures/{name}.yaml")["expect"]["tools"]
        assert tools == [{"name": "find", "args": {"order": 7}, "result": "late"}]
        listed = {"output": answer, "tools": [*tools, {"name": tool, "args": answer}]}
        lab.fixture(f"{name}_listed", tickets[name], expect=listed, checks=[{"tool_called": tool}])
        lab.beside(f"recordings/{name}_listed.yaml", {"calls": lab.recording(name)})
        reworded = calling(tool, note="Our apologies", days=2)
        live += found, calling(tool, note="No days"), reworded, found, reworded
    assert [result["status"] for result in lab.run("--jobs", 1).values()] == ["passed"] * 4

    service.answers(*live)
    results = lab.run("--live", "--jobs", 1, code=1)
    for name in names:
        assert (results[name]["status"], results[f"{name}_listed"]["status"]) == ("passed", "failed")


def test_a_real_tool_of_that_name_is_no_output():
    assert not ToolCall("final_result", {}, "saved").is_output and not ToolCall("final_results").is_output
