"""A refund agent on pydantic-ai. Its .env file overrides the environment."""

import os

import httpx
from dotenv import load_dotenv
from pydantic import BaseModel
from pydantic_ai import Agent, RunContext

load_dotenv(override=True)


class Resolution(BaseModel):
    order: int
    refunded: bool


agent = Agent(
    "openai-chat:local",
    instructions="Refund the customer's order, then report what you did.",
    deps_type=httpx.AsyncClient,
    output_type=Resolution,
    model_settings={"temperature": 0},
)


@agent.tool
async def refund_order(context: RunContext[httpx.AsyncClient], order: int) -> dict:
    """Refund an order in full."""
    response = await context.deps.post("/refunds", json={"order": order})
    return response.json()


async def handle(message: str) -> Resolution:
    async with httpx.AsyncClient(base_url=os.environ["SHOP_URL"]) as shop:
        result = await agent.run(message, deps=shop)
    return result.output
