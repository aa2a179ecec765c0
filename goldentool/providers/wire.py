"""Between HTTP messages and recorded calls. No header is recorded, so no header's credential can be."""

import json
import re

from msgspec.structs import replace

from goldentool.core import digest
from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Call
from goldentool.core.values import Json, map_text, parse_json
from goldentool.providers.apis import ModelReply, read_reply
from goldentool.providers.transport import Request, Response

_ENCODED_FILE = re.compile(r"(data:[\w./+-]+;base64,)?(?=.*[A-Z])[A-Za-z0-9+/_-]{1024,}={0,2}")


def request_value(request: Request) -> Json:
    """Attached files are pinned by their digest, which keeps a recording readable."""

    def shrink(text: str) -> str:
        found = len(text) >= 1024 and _ENCODED_FILE.fullmatch(text)
        return f"{found[1] or ''}[file {digest.of_bytes(text.encode())}]" if found else text

    if not request.body:
        return None
    try:
        return map_text(parse_json(request.body.decode()), shrink)
    except ValueError:
        boundary = re.search(r'boundary="?([^";]+)', request.headers.get("content-type", ""))
        body = request.body.replace(boundary[1].encode(), b"") if boundary else request.body
        return f"[body {digest.of_bytes(body)}]"


def with_body(call: Call, body: Json) -> Call:
    """The call with another reply of the same form."""
    if call.stream is None:
        return replace(call, response=body) if call.text is None else replace(call, text=body)
    call = replace(call, stream=body.split(call.separator))
    reply = reply_of(call)
    said = (
        [
            reply.text,
            *(f"{tool.name}({json.dumps(tool.args, ensure_ascii=False)})" for tool in reply.tool_calls),
        ]
        if reply
        else []
    )
    return replace(call, says="\n".join(filter(None, said)) or None)


def answered(asked: Call, response: Response) -> Call:
    """`asked` is a call whose reply is an empty `text`."""
    try:
        text = response.body.decode()
    except UnicodeDecodeError:
        raise NoVerdict(f"the reply to {asked.path} is not text, and cannot be recorded") from None
    asked = replace(asked, status=response.status)
    if "event-stream" in response.headers.get("content-type", "") or text.startswith(("data:", "event:")):
        separator = "\r\n\r\n" if "\r\n\r\n" in text else "\n\n"
        return with_body(replace(asked, text=None, stream=[], separator=separator), text)
    try:
        return replace(asked, text=None, response=parse_json(text))
    except ValueError:
        return replace(asked, text=text)


def response_of(call: Call) -> Response:
    if call.stream is None and call.text is None:
        kind, text = "application/json", json.dumps(call.response, ensure_ascii=False)
    else:
        kind, text = (
            "text/plain; charset=utf-8" if call.stream is None else "text/event-stream; charset=utf-8",
            call.body,
        )
    # A client that retried a recorded failure will retry again, and need not wait this time.
    hurry = {"retry-after-ms": "1"} if call.status >= 400 else {}
    return Response(call.status, {"content-type": kind, **hurry}, text.encode())


def reply_of(call: Call) -> ModelReply | None:
    return read_reply(call.path, call.status, call.body)
