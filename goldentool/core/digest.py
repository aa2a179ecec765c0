"""Digests. They are stored for good, so nothing here may change what it returns."""

import hashlib
from collections.abc import Mapping
from json.encoder import encode_basestring

from goldentool.core.values import Json


def canonical(value: Json) -> str:
    """RFC 8785, except that integers of any size are written in exact decimal."""
    cls = type(value)
    if cls is str:
        return encode_basestring(value)
    if cls is dict:
        keys = sorted(value)
        if not "".join(keys).isascii():
            keys.sort(key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join([f"{encode_basestring(key)}:{canonical(value[key])}" for key in keys]) + "}"
    if cls is list:
        return "[" + ",".join(map(canonical, value)) + "]"
    if cls is float:
        import rfc8785

        return rfc8785.dumps(value).decode()
    return "null" if value is None else str(value).lower()


def of_bytes(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def of_value(value: Json) -> str:
    return of_bytes(canonical(value).encode())


def of_manifest(manifest: Mapping[str, str]) -> str | None:
    """The digest of {relative path: digest}; None where there is no file."""
    return of_value(dict(manifest)) if manifest else None


def salted(salt: bytes, data: bytes) -> str:
    """For erasable content: once the salt is gone, the content cannot be guessed from its digest."""
    return "salted-" + of_bytes(salt + data)
