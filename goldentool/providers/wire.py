"""Between HTTP replies and recorded calls."""

import json
from contextlib import suppress
from urllib.parse import urlencode

from msgspec.structs import replace

from goldentool.core.memo import once_for_each
from goldentool.core.patterns import deferred
from goldentool.core.recording import Call
from goldentool.core.values import Json, parse_json
from goldentool.providers import event_stream
from goldentool.providers.apis import ModelReply, read_reply
from goldentool.providers.apis.routes import is_generation, is_model_call
from goldentool.providers.credentials import is_credential, may_be_credential
from goldentool.providers.transport import HOP_HEADERS, Response

# A reply's headers that are of this one moment, or of the very bytes that were sent.
_PASSING = deferred(
    r"date|server|via|age|vary|expires|pragma|cache-control|alt-svc|nel|report.*|strict-transport.*|retry-after.*"
    r"|(content-security|referrer|permissions|cross-origin|access-control|server-timing|cf|sec)\b.*|x-amz-(id-2|cf.*)"
    r"|x-(frame|xss|content-type|powered|cache|served|timer|envoy|runtime).*"
    r"|.*(request-?id|trace.*|rate-?limit.*|checksum.*|crc32.*|md5|digest|-hash)"
)
_OF_A_MODEL = deferred(r"x-goog-upload-(url|status)|x-amzn-(errortype|bedrock-.*-count)|location")


def _whole_path(call: Call) -> str:
    return f"{call.path}?{urlencode(call.query, doseq=True)}" if call.query else call.path


@once_for_each
def is_for_a_generation(call: Call) -> bool:
    return is_generation(call.method, _whole_path(call), call.request)


def is_for_a_model(call: Call, host: str = "") -> bool:
    return is_model_call(call.method, _whole_path(call), call.request, host)


def with_body(call: Call, body: Json) -> Call:
    """The call with another reply of the same form."""
    if call.data is not None:
        return call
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


def _kept_headers(asked: Call, response: Response) -> dict[str, str]:
    kept: dict[str, str] = {}
    passing = HOP_HEADERS - {"content-length"} if asked.method == "HEAD" else HOP_HEADERS
    for name, value in response.headers.items():
        if asked.role != "world":
            kept |= {name: value} if _OF_A_MODEL.fullmatch(name) else {}
        elif name == "set-cookie":
            # A client may look for the cookie, and its value is a credential.
            kept[name] = "\n".join(f"{c.partition('=')[0]}=goldentool; Path=/" for c in value.split("\n"))
        elif is_credential(name) or (may_be_credential(name) and "idempoten" not in name):
            kept[name] = "goldentool"
        elif not (name in passing or _PASSING.fullmatch(name)):
            kept[name] = value
    return kept


def answered(asked: Call, response: Response) -> Call:
    """`asked` is a call whose reply is an empty `text`."""
    kind, headers = response.headers.get("content-type", ""), _kept_headers(asked, response)
    asked, typed = (
        replace(asked, status=response.status, reply_headers=headers),
        headers | {"content-type": kind},
    )
    if kind.startswith(event_stream.MEDIA_TYPE):
        asked = replace(asked, text=None, stream=[], reply_headers=typed)
        return with_body(asked, event_stream.to_text(response.body))
    try:
        text = response.body.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        return replace(asked, text=None, data=response.body, reply_headers=typed if kind else headers)
    if "event-stream" in kind or text.startswith(("data:", "event:")):
        separator = "\r\n\r\n" if "\r\n\r\n" in text else "\n\n"
        return with_body(replace(asked, text=None, stream=[], separator=separator), text)
    with suppress(ValueError):
        call = replace(asked, text=None, response=parse_json(text))
        # A target may hand the very text of the world's reply to its model, where it is pinned.
        for form in (call, replace(call, compact=True)):
            if asked.role != "world" or asked.method == "MCP" or _json_text(form) == text:
                return form
    return replace(asked, text=text)


def _json_text(call: Call) -> str:
    return json.dumps(call.response, ensure_ascii=False, separators=(",", ":") if call.compact else None)


def response_of(call: Call) -> Response:
    kind = call.reply_headers.get("content-type", "")
    if call.data is not None:
        usual, body = "application/octet-stream", call.data
    elif call.stream is not None:
        is_binary = kind.startswith(event_stream.MEDIA_TYPE)
        usual = "text/event-stream; charset=utf-8"
        body = event_stream.to_bytes(call.body) if is_binary else call.body.encode()
    elif call.text is not None:
        usual, body = "text/plain; charset=utf-8", call.text.encode()
    else:
        usual, body = "application/json", _json_text(call).encode()
    headers = ({} if call.role == "world" else {"content-type": usual}) | call.reply_headers
    # A client that retried a recorded failure will retry again, and need not wait this time.
    return Response(call.status, headers | ({"retry-after-ms": "1"} if call.status >= 400 else {}), body)


@once_for_each
def reply_of(call: Call) -> ModelReply | None:
    if call.role == "world":
        return None
    reply = read_reply(_whole_path(call), call.status, call.body)
    if reply is None and call.status < 300 and is_for_a_generation(call):
        return ModelReply(error="its API is not one that goldentool reads", unreadable=True)
    return reply
