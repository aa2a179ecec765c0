"""The credentials that a request carries, and keeping them out of what is stored."""

import re
from urllib.parse import unquote

from goldentool.providers.transport import Request, Response

_SECRET_NAME = re.compile(r"(?i)key|token|secret|sig|auth|password|credential|cookie")


def public_path(path: str) -> str:
    route, _, query = path.partition("?")
    kept = [pair for pair in query.split("&") if pair and not _SECRET_NAME.search(pair.partition("=")[0])]
    return route + ("?" + "&".join(kept) if kept else "")


def credentials_in(request: Request) -> set[str]:
    pairs = [
        *request.headers.items(),
        *(pair.partition("=")[::2] for pair in request.path.partition("?")[2].split("&")),
    ]
    return {
        unquote(value).removeprefix("Bearer ")
        for name, value in pairs
        if _SECRET_NAME.search(name) and "idempotency" not in name
    }


def without_echo(response: Response, request: Request) -> Response:
    """A provider may repeat a key in an error, and a key may be too short to be known by its form."""
    if response.status < 400:
        return response
    body = response.body
    for key in sorted(credentials_in(request), key=len, reverse=True):
        if len(key) >= 4:
            body = re.sub(rb"(?<!\w)" + re.escape(key.encode()) + rb'(?!\w|":)', b"***", body)
    return response._replace(body=body)
