"""The official SDK's client and server, on both transports."""

import socket
import subprocess
import sys
import time

import pytest

from tests.lab import HOME
from tests.service import chat

SERVER = """
import sys
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

def log(line):
    with open("../shop.log", "a") as file:
        print(line, file=file)

server = MCPServer("shop")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def look(order: int) -> str:
    log(f"look {order}")
    return f"order {order} is paid"

@server.tool()
def refund(order: int) -> str:
    log(f"refund {order}")
    return "refunded"

log("start")
server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""
AGENT = """
import json, sys, llm
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

async def run(_):
    server = URL or stdio_client(StdioServerParameters(command=sys.executable, args=["shop.py"]))
    async with Client(server, mode=MODE) as shop:
        await shop.list_tools()
        plan = json.loads(llm.ask("plan"))
        replies = [await shop.call_tool(name, {"order": order}) for name, order in plan]
    return replies[-1].content[0].text
"""


@pytest.fixture
def url(lab, request):
    lab.write("shop.py", SERVER)
    if request.param == "stdio":
        yield None
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "shop.py", str(port)], cwd=lab.root, **quiet) as server:
        while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/mcp"
        server.kill()


@pytest.mark.parametrize(
    ("url", "mode"), [("stdio", "legacy"), ("http", "legacy"), ("http", "auto")], indirect=["url"]
)
def test_calls_replay_and_only_a_read_only_tool_is_called_in_a_live_run(lab, sealed, add, service, url, mode):
    def logged():
        return (lab.root / "../shop.log").read_text().splitlines()

    sealed(f"URL, MODE = {url!r}, {mode!r}" + AGENT)
    service.answers(
        *map(chat, ['[["look", 1], ["refund", 1]]', '[["look", 2], ["refund", 1]]', '[["refund", 2]]'])
    )
    assert add().err.count("sent MCP") == 1
    assert lab.load(f"{HOME}/fixtures/a.yaml")["expect"]["output"] == "refunded"
    lab.run()
    assert logged() == ["start", "look 1", "refund 1"]
    done = lab("run", "--live", "--repeat", "2", "--jobs", "1", "--format", "json", code=1)
    first, second = done.json["results"]
    assert first["status"] == "passed"
    assert "$.params.arguments.order: recorded 1, sent 2" in second["findings"][0]["message"]
    assert [line for line in logged() if line != "start"] == ["look 1", "refund 1", "look 2"]
