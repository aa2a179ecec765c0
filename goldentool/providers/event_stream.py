"""AWS's binary event stream as server-sent events, so that it is stored, read and redacted like any other.

An event's data is `{TYPE: PAYLOAD}`, as boto3 shows it. A chunk of InvokeModel is the model's own event.
"""

import base64
import struct
import zlib
from collections.abc import Iterator

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, json_or_text, parse_json, to_json
from goldentool.providers.streams import named_events, write_event

MEDIA_TYPE = "application/vnd.amazon.eventstream"

_PRELUDE = struct.Struct(">III")  # the lengths of the message and of its headers, and their checksum
_STRING = 7
# The size of a header's value, by its type. Strings and byte arrays give their own.
_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def to_text(data: bytes) -> str:
    """A last message that is cut short is left out, as clients leave it out."""
    try:
        return "".join(_event(headers, payload) for headers, payload in _messages(data))
    except (ValueError, LookupError, TypeError, struct.error) as error:
        raise NoVerdict(f"the reply is not a valid AWS event stream: {error}") from None


def to_bytes(text: str) -> bytes:
    try:
        return b"".join(_message(name, data) for name, data in named_events(text))
    except (ValueError, LookupError, TypeError, AttributeError, struct.error):
        raise NoVerdict("the recorded stream does not have the form of an AWS event stream") from None


def _messages(data: bytes) -> Iterator[tuple[dict[str, str], bytes]]:
    start = 0
    while len(data) - start >= _PRELUDE.size:
        size, headers_size, checksum = _PRELUDE.unpack_from(data, start)
        if checksum != zlib.crc32(data[start : start + 8]) or size < _PRELUDE.size + headers_size + 4:
            raise ValueError(f"no message starts at byte {start}")
        message = data[start : start + size]
        if len(message) < size:
            return
        if int.from_bytes(message[-4:]) != zlib.crc32(message[:-4]):
            raise ValueError(f"the message at byte {start} fails its checksum")
        body = message[_PRELUDE.size : -4]
        yield dict(_headers(body[:headers_size])), body[headers_size:]
        start += size


def _headers(data: bytes) -> Iterator[tuple[str, str]]:
    while data:
        name, kind, data = data[1 : 1 + data[0]], data[1 + data[0]], data[2 + data[0] :]
        end = _SIZES[kind] if kind in _SIZES else 2 + int.from_bytes(data[:2])
        if kind == _STRING:
            yield name.decode(), data[2:end].decode()
        data = data[end:]


def _event(headers: dict[str, str], payload: bytes) -> str:
    kind = headers[":message-type"]
    if kind == "error":
        error = {"code": headers.get(":error-code", ""), "message": headers.get(":error-message", "")}
        return write_event(kind, to_json({"error": error}))
    body = json_or_text(payload.decode())
    if isinstance(body, dict):
        body.pop("p", None)  # padding, which hides the length of a token on the wire
    name = headers[f":{kind}-type"]
    if name == "chunk":
        return write_event(name, base64.b64decode(body["bytes"]).decode())
    return write_event(None if kind == "event" else kind, to_json({name: body}))


def _message(name: str | None, data: str) -> bytes:
    kind = name if name in ("exception", "error") else "event"
    value: Json = {name: {"bytes": base64.b64encode(data.encode()).decode()}}
    ((type_name, body),) = (value if name == "chunk" else parse_json(data)).items()
    if kind == "error":
        headers, payload = {":error-code": body["code"], ":error-message": body["message"]}, ""
    else:
        headers = {f":{kind}-type": type_name, ":content-type": "application/json"}
        payload = body if isinstance(body, str) else to_json(body)
    packed = b"".join(_header(*pair) for pair in {**headers, ":message-type": kind}.items())
    rest = packed + payload.encode()
    lengths = struct.pack(">II", _PRELUDE.size + len(rest) + 4, len(packed))
    return _with_checksum(_with_checksum(lengths) + rest)


def _header(name: str, value: str) -> bytes:
    data = value.encode()
    return bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING, len(data)) + data


def _with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)
