"""MCP through the seal. A message is recorded without its id or its session, so any client's replays."""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Call
from goldentool.core.values import Json, json_or_text
from goldentool.providers.transport import Request, Response
from goldentool.recording.traffic import Outgoing, Traffic

SESSION = "mcp-session-id"
_METHOD = re.compile(
    r"initialize|ping|(tools|resources|prompts|completion|logging|tasks|notifications|server|subscriptions)/.+"
)
_JSON = {"content-type": "application/json"}
# A message of these kinds is no use to a later run, and a client may send one at any time.
_EMPTY_REPLIES = ("ping", "logging/setLevel")


def is_message(value: Json) -> bool:
    is_rpc = isinstance(value, dict) and value.get("jsonrpc") == "2.0"
    return is_rpc and bool(_METHOD.fullmatch(str(value.get("method"))))


# It gives the real server's reply to a request, as JSON. A notification's has no body.
Server = Callable[[dict[str, Json]], Response]


def reply_among(request: dict[str, Json], messages: Iterator[Json]) -> Response:
    """Progress and log messages are passed over."""
    for message in messages:
        if isinstance(message, dict) and "id" in message:
            if "method" in message:
                raise NoVerdict(
                    f"the MCP server asks its client for {message['method']}, which cannot be recorded; "
                    "list the server under network.allow in ruleset.yaml"
                )
            if message["id"] in (request["id"], None):
                kept = {key: part for key, part in message.items() if key not in ("id", "jsonrpc")}
                return Response(200, _JSON, json.dumps(kept).encode())
    raise NoVerdict(f"the MCP server did not answer {request['method']}")


class Session:
    """The real server is reached only for a message that the recording does not answer.

    It is then first told the handshake that the client made with the recording.
    """

    def __init__(self, endpoint: str, read_only: dict[str, bool]) -> None:
        self.endpoint, self._read_only = endpoint, read_only
        self._handshake: list[dict[str, Json]] = []
        self._lock = threading.Lock()
        self.is_real = False
        self.real_id: str | None = None

    def answer(
        self,
        traffic: Traffic,
        path: str,
        message: dict[str, Json],
        server: Server,
        is_awaited: Callable[[], bool],
    ) -> Response:
        method = message.get("method")
        if method is None or "id" not in message:
            with self._lock:
                if self.is_real:
                    server(message)
                elif method == "notifications/initialized":
                    self._handshake.append(message)
            return Response(202, {}, b"")
        if method in _EMPTY_REPLIES:
            return _with_id(Response(200, _JSON, b'{"result": {}}'), message)
        request = Request("POST", path, {}, json.dumps(_meaning(message)).encode())
        asked = replace(traffic.asked_for(self.endpoint, "", request), method="MCP")
        for call in (*traffic.cassette.recorded, *traffic.cassette.calls):
            self._note_tools(call)
        only_reads = method != "tools/call" or self._read_only.get(str(asked.tool), False)
        response = traffic.exchange(
            Outgoing(asked, request, lambda: self._send(message, server), only_reads, is_awaited)
        )
        if method == "initialize":
            self._handshake = [message]
        elif method == "tools/list":
            self._note_tools(replace(asked, text=None, response=json_or_text(response.body.decode())))
        return _with_id(response, message)

    def _send(self, message: dict[str, Json], server: Server) -> Response:
        with self._lock:
            for earlier in () if self.is_real else self._handshake:
                server(earlier)
            self.is_real = True
        return server(message)

    def _note_tools(self, call: Call) -> None:
        match call.method, call.endpoint == self.endpoint, call.response:
            case "MCP", True, {"result": {"tools": list(tools)}}:
                for tool in tools:
                    match tool:
                        case {"name": str(name), "annotations": {"readOnlyHint": True}}:
                            self._read_only[name] = True
                        case {"name": str(name)}:
                            self._read_only[name] = False


def _meaning(message: dict[str, Json]) -> dict[str, Json]:
    """The handshake and `_meta` name the client and its version, which is not what the target asks for."""
    given = message.get("params") if message["method"] != "initialize" else None
    params = {key: part for key, part in (given or {}).items() if key != "_meta" and part not in (None, {})}
    return {"method": message["method"]} | ({"params": params} if params else {})


def _with_id(response: Response, message: dict[str, Json]) -> Response:
    reply = json_or_text(response.body.decode(errors="replace"))
    if response.status != 200 or not isinstance(reply, dict):
        return response
    return Response(200, _JSON, json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}).encode())


def failure(message: Json, cause: str) -> bytes:
    error = {"code": -32000, "message": cause}
    return json.dumps({"jsonrpc": "2.0", "id": message.get("id"), "error": error}).encode()


def server_name(argv: list[str]) -> str:
    """What tells one server from another on any machine: its script, module or package."""
    program, *rest = (os.path.basename(part) if os.path.isabs(part) else part for part in argv)
    if re.fullmatch(
        r"python[\d.]*|node|npx|uvx?|bunx?|deno|tsx|pipx|docker|mcp|fastmcp", os.path.basename(program)
    ):
        program = next((part for part in rest if not part.startswith("-") and part != "run"), program)
    return "mcp:" + " ".join(os.path.basename(program).split())[:60]
