"""A refund agent on the OpenAI Agents SDK. Its addresses are hard-coded, and its tracing is on."""

import requests
from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, Runner, function_tool
from openai import AsyncOpenAI

client = AsyncOpenAI(base_url="http://127.0.0.1:8080/v1", api_key="local")


@function_tool
def refund_order(order: int) -> str:
    """Refund an order in full."""
    return requests.post("http://127.0.0.1:8765/refunds", json={"order": order}, timeout=10).text


agent = Agent(
    name="Refunds",
    instructions="Refund the customer's order, then confirm it in one sentence.",
    model=OpenAIChatCompletionsModel("local", client),
    model_settings=ModelSettings(temperature=0),
    tools=[refund_order],
)


async def handle(message: str) -> str:
    result = await Runner.run(agent, message)
    return result.final_output
