"""The shop's tools, as an MCP server on stdio."""

import httpx
from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

server = FastMCP("shop")
shop = httpx.Client(base_url="http://127.0.0.1:8765")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def look_up_order(order: int) -> str:
    """Find an order's total."""
    return shop.get(f"/orders/{order}").text


@server.tool()
def refund_order(order: int) -> str:
    """Refund an order in full."""
    return shop.post("/refunds", json={"order": order}).text


if __name__ == "__main__":
    server.run()
