"""A refund service on FastAPI. The environment says where its model and its shop are."""

import os
from contextlib import asynccontextmanager

import httpx
from fastapi import FastAPI, Request
from openai import AsyncOpenAI
from pydantic import BaseModel


class Ticket(BaseModel):
    message: str


class Claim(BaseModel):
    order: int


@asynccontextmanager
async def lifespan(app: FastAPI):
    shop_url = os.environ.get("SHOP_URL", "http://127.0.0.1:8765")
    async with AsyncOpenAI() as model, httpx.AsyncClient(base_url=shop_url) as shop:
        yield {"model": model, "shop": shop}


app = FastAPI(lifespan=lifespan)


@app.get("/health")
async def health():
    return "ok"


@app.post("/refund-requests")
async def request_refund(ticket: Ticket, request: Request):
    completion = await request.state.model.chat.completions.parse(
        model="smollm2-360m-instruct-q8",
        messages=[
            {"role": "system", "content": "Give the number of the order to refund, as JSON."},
            {"role": "user", "content": ticket.message},
        ],
        response_format=Claim,
        temperature=0,
        max_tokens=50,
    )
    claim = completion.choices[0].message.parsed
    response = await request.state.shop.post("/refunds", json={"order": claim.order})
    return response.json()
