"""The credentials that a message carries. They are left out of the match, and out of what is stored."""

import base64
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qsl

from goldentool.core.passwords import is_password, xml_elements
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, nodes
from goldentool.providers.transport import Request, Response

# Names are matched in lower case, without what parts their words.
_CREDENTIAL = deferred(
    r".*(?:(?:api|access|secret|private|subscription|auth|functions|app|application|client|master|license)key"
    r"(?:id)?|secret|passw(?:or)?d|passphrase|signature(?:256)?|credentials?|authorization|authentication|jwt"
    r"|assertion|hmac(?:sha256)?|(?:access|api|auth|refresh|id|security|session|bearer|private|subject|csrf"
    r"|xsrf|user|bot|vault)token|codeverifier)|sig|pwd|(?:set)?cookie|googleaccessid|keypairid|oauth.*"
)
_MAYBE_CREDENTIAL = deferred(r".*(?:key|token|auth|pass|session(?:id)?)|appid")
_NEVER_CREDENTIAL = deferred(
    r".*(?:(?:page|next|continuation|cursor|sync|skip|delta|start|sort|partition|row|cache|group|project)"
    r"(?:key|token)|thoughtsignature)"
)
_SIGN_IN_PATH = deferred(
    r"(?i).*/(?:(?:log|sign)[_-]?[io]n|o?auth(?:enticate|entication)?|token)(?:\.\w+)?/?"
)
_OF_A_SESSION = deferred(r".*(?:token|session(?:id|key)?|sessid)|sid|auth")
# Webhooks and bots have their token in the path.
_IN_PATH = deferred(r"/services/T\w+/B\w+/(\w{20,})|/bot(\d+:[\w-]{30,})|/webhooks/\d+/([\w-]{50,})")
_IN_URL = deferred(r"[?&;]([\w-]+)=([^&\s\"'<>]+)")


def squeezed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@lru_cache(maxsize=1024)
def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(word := squeezed(name))) and not _NEVER_CREDENTIAL.fullmatch(word)


@lru_cache(maxsize=1024)
def may_be_credential(name: str) -> bool:
    """`key` may be an API's or a table's. `keyword`, `author` and `page_token` are no credentials."""
    word = squeezed(name)
    return bool(_MAYBE_CREDENTIAL.fullmatch(word)) and not _NEVER_CREDENTIAL.fullmatch(word)


def looks_random(value: str) -> bool:
    return len(value) >= 16 and " " not in value


def _parts(value: str) -> Iterator[str]:
    """The value, and what a server may repeat of it: a token, a cookie's value, a password, a signature."""
    scheme, _, rest = value.partition(" ")
    yield rest if scheme.lower() in ("bearer", "basic", "token") else value
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield from base64.b64decode(rest).decode().partition(":")[2:]


def _in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in headers.items():
        if name in ("cookie", "set-cookie"):
            pairs = value.split(";") if name == "cookie" else (c.partition(";")[0] for c in value.split("\n"))
            yield from (pair.partition("=")[2].strip().strip('"') for pair in pairs)
        elif is_credential(name) or (may_be_credential(name) and "idempotency" not in name):
            yield from _parts(value)
        else:
            yield from _in_urls(value)


def _in_urls(text: str) -> Iterator[str]:
    for name, value in _IN_URL.findall(text) if "://" in text or text.startswith("/") else ():
        if is_credential(name) or (squeezed(name) in ("key", "token") and looks_random(value)):
            yield from {value, *(decoded for _, decoded in parse_qsl(f"_={value}"))}


def credentials_in(request: Request) -> set[str]:
    in_path = (match[match.lastindex or 0] for match in _IN_PATH.finditer(request.path))
    return {*_in_headers(request.headers), *_in_urls(request.path), *in_path}


def credentials_in_reply(headers: Mapping[str, str], *bodies: Json) -> set[str]:
    """Tokens that a server hands out or a body holds, and the signatures of links."""
    found = set(_in_headers(headers))
    for name, text in _named(list(bodies)):
        found.update([text] if is_credential(name) or is_password(name, text, ()) else _in_urls(text))
    return found


def session_credentials(request: Request, body: Json, reply: Json) -> set[str]:
    """What signing in hands out. In any other reply, such a name may be a chat's or a cursor's."""
    path, _, query = request.path.partition("?")
    form = request.body[:4000].decode(errors="replace") if isinstance(body, dict) else ""
    sent = dict([*_named([body]), *parse_qsl(query), *parse_qsl(form)])
    has_password = any(
        squeezed(name) in ("password", "passwd", "clientsecret") or is_password(name, text, sent)
        for name, text in sent.items()
    )
    if not (has_password or _SIGN_IN_PATH.fullmatch(path)):
        return set()
    words = ((squeezed(name), text) for name, text in _named([reply]))
    return {
        text
        for word, text in words
        if _OF_A_SESSION.fullmatch(word) and not _NEVER_CREDENTIAL.fullmatch(word)
    }


def _named(bodies: list[Json]) -> Iterator[tuple[str, str]]:
    for location, node in nodes(bodies):
        if isinstance(node, str):
            yield str(location[-1]), node
            yield from xml_elements(node) if node.lstrip().startswith("<") else ()


def without_echo(response: Response, request: Request) -> Response:
    """A provider may repeat a key in an error, and a key may be too short to be known by its form."""
    if response.status < 400:
        return response
    body, query = response.body, parse_qsl(request.path.partition("?")[2])
    keys = credentials_in(request) | {value for name, value in query if may_be_credential(name)}
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= 4:
            body = re.sub(rb"(?<!\w)" + re.escape(key.encode()) + rb'(?!\w|":)', b"***", body)
    return response._replace(body=body)
