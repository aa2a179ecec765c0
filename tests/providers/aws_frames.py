"""Bedrock's binary messages, written without the code under test."""

import base64
import json
import struct
from binascii import crc32


def frame(headers, payload=b""):
    # A timestamp first, since a header need not be a string.
    packed = b"\x05:date\x08" + bytes(8)
    for name, value in headers.items():
        packed += struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value)) + value.encode()
    message = struct.pack(">II", 16 + len(packed) + len(payload), len(packed))
    message += struct.pack(">I", crc32(message)) + packed + payload
    return message + struct.pack(">I", crc32(message))


def event(name, body, kind="event"):
    payload = json.dumps(body | {"p": "abcdefgh"}).encode()
    return frame({f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}, payload)


def events(wrapped):
    return b"".join(event(*pair) for item in wrapped for pair in item.items())


def chunks(values, **spelling):
    encoded = (base64.b64encode(json.dumps(value, **spelling).encode()).decode() for value in values)
    return b"".join(event("chunk", {"bytes": text}) for text in encoded)
