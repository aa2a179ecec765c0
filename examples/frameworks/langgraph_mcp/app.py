"""A refund agent on LangGraph, whose tools are an MCP server's. The environment says where its model is."""

import sys
from pathlib import Path

from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

INSTRUCTIONS = "Refund the customer's order, then confirm it in one sentence."
SERVER = Path(__file__).with_name("server.py")

model = ChatOpenAI(model="local", temperature=0)
servers = MultiServerMCPClient(
    {"shop": {"transport": "stdio", "command": sys.executable, "args": [str(SERVER)]}}
)


async def handle(message: str) -> str:
    tools = await servers.get_tools()

    async def think(state: MessagesState):
        return {"messages": [await model.bind_tools(tools).ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_edge("tools", "think")
    state = await graph.compile().ainvoke({"messages": [("system", INSTRUCTIONS), ("user", message)]})
    return state["messages"][-1].content
