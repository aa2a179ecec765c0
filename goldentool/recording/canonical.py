"""What a request means, whichever client spelt it, and without its credentials."""

import gzip
import re
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote

from msgspec.structs import replace

from goldentool.core import digest
from goldentool.core.passwords import is_password
from goldentool.core.patterns import deferred
from goldentool.core.recording import Call, Role
from goldentool.core.values import Json, map_text, parse_json
from goldentool.providers.credentials import is_credential, looks_random, may_be_credential, squeezed
from goldentool.providers.transport import HOP_HEADERS, Request
from goldentool.redaction.redactor import PLACEHOLDER

_ENCODED_FILE = deferred(r"(data:[\w./+-]+;base64,)?(?=.*[A-Z])[A-Za-z0-9+/_-]{1024,}={0,2}")
# Parameters that go with a signature, and change with the clock.
_OF_A_SIGNATURE = deferred(r"x(?:amz|goog)(?:date|expires|algorithm|signedheaders)")
_BESIDE_A_SIGNATURE = deferred(r"expires|timestamp|nonce|s[etv]|sk[a-z]{1,3}")
# Headers that say how, when or by which client a request is sent, and nothing of what it asks.
_INCIDENTAL = deferred(
    r"useragent|contentmd5|contentencoding|date|referer|origin|priority|pragma|cachecontrol|baggage|b3|x?b3.*"
    r"|sec.*|xstainless.*|amzsdk.*|xamz(?:date|contentsha256|checksum.*|sdk.*|trailer|decoded.*|n?.*mode)"
    r"|x?(?:datadog|newrelic|forwarded|goog(?:api|gcs)|langsmith).*|mcp.*|lasteventid|.*(?:useragent|telemetry"
    r"|trace(?:id|parent|state|context)?|(?:request|correlation|invocation)id|idempoten.*|nonce|timestamp"
    r"|retry(?:count|num)|(?:client|sdk|lib|library)(?:info|version)|msdate)"
)
_PLAIN_HEADERS = deferred(r"accept.*|content.*|if.*|range|prefer|.*(?:version|target|action|override)")
_OLD_SECRET_NAME = deferred(r"(?i)key|token|secret|sig|auth|password|credential|cookie")


def asked_call(role: Role, draw: int, endpoint: str, request: Request, secrets: Collection[str] = ()) -> Call:
    """A call that has no reply yet. Its headers are not pinned: `with_headers` does that."""
    route, _, query = request.path.partition("?")
    path = "/".join(quote(unquote(step), safe="!$&'()*+,;=:@") for step in route.split("/"))
    return Call(
        role=role,
        draw=draw,
        endpoint=endpoint,
        method=request.method,
        path=path,
        query=_fields(query, secrets),
        request=_body(request, secrets),
        status=0,
        text="",
    )


def without_model_key(call: Call) -> Call:
    """To a model's API, `key` is always the credential."""
    return replace(call, query={name: value for name, value in (call.query or {}).items() if name != "key"})


def with_headers(call: Call, request: Request, secrets: Collection[str]) -> Call:
    """A header may be a credential under a name that nobody knows, so most are pinned by their digest."""
    pinned = {}
    for name, value in sorted(request.headers.items()):
        word = squeezed(name)
        if name == "content-type":
            value = value.partition(";")[0].strip().lower() if request.body else ""
            value = "" if _json(request.body) is not None else value
        is_idle = not value or (word.startswith("accept") and "*" in value)
        is_secret = is_credential(name) or may_be_credential(name)
        if not (is_idle or is_secret or name in HOP_HEADERS or _INCIDENTAL.fullmatch(word)):
            # Redaction turns a known secret into a placeholder, which any other value matches.
            pinned[name] = value if value in secrets or _PLAIN_HEADERS.fullmatch(word) else _hidden(value)
    return replace(call, headers=pinned)


def as_first_recorded(call: Call, request: Request) -> Call:
    """The call as a recording without `query` has it: some parameters left out, other bodies as a digest."""
    route, _, query = request.path.partition("?")
    kept = [pair for pair in query.split("&") if pair and not _OLD_SECRET_NAME.search(pair.partition("=")[0])]
    value = call.request
    if request.body and _json(body := _unzipped(request)) is None:
        boundary = re.search(r'boundary="?([^";]+)', request.headers.get("content-type", ""))
        value = f"[body {digest.of_bytes(body.replace(boundary[1].encode(), b'') if boundary else body)}]"
    path = route + ("?" + "&".join(kept) if kept else "")
    return replace(call, path=path, query=None, headers={}, request=value)


def _hidden(value: str) -> str:
    return "#" + digest.of_value(value)[-12:]


def _fields(encoded: str, secrets: Collection[str]) -> dict[str, str | list[str]]:
    pairs = parse_qsl(encoded, keep_blank_values=True, errors="backslashreplace")
    is_signed = any(squeezed(name).endswith(("signature", "sig")) for name, _ in pairs)
    found: dict[str, list[str]] = {}
    for name, value in sorted(pairs, key=lambda pair: pair[0]):
        if is_password(name, value, (other for other, _ in pairs)):
            continue
        # A known secret is stored as its placeholder, and that is what a replayed target sends back.
        is_known = value in secrets or PLACEHOLDER.fullmatch(value)
        word, is_doubtful = squeezed(name), may_be_credential(name) and not is_known
        of_signature = _OF_A_SIGNATURE.fullmatch(word) or (is_signed and _BESIDE_A_SIGNATURE.fullmatch(word))
        if not (is_credential(name) or of_signature or (word in ("key", "token") and looks_random(value))):
            found.setdefault(name, []).append(_hidden(value) if is_doubtful else value)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def _unzipped(request: Request) -> bytes:
    if request.headers.get("content-encoding") == "gzip":
        with suppress(OSError, EOFError):
            return gzip.decompress(request.body)
    return request.body


def _json(body: bytes) -> list[Json] | None:
    """The value in a list, since null is a value too."""
    try:
        return [parse_json(body.decode())]
    except ValueError:
        return None


def _body(request: Request, secrets: Collection[str]) -> Json:
    """Attached files are pinned by their digest, which keeps a recording readable."""

    def shrink(text: str) -> str:
        found = len(text) >= 1024 and _ENCODED_FILE.fullmatch(text)
        return f"{found[1] or ''}[file {digest.of_bytes(text.encode())}]" if found else text

    body, kind = _unzipped(request), request.headers.get("content-type", "")
    if not body or (value := _json(body)):
        return map_text(value[0], shrink) if body and value else None
    if kind.lower().startswith("multipart/") and (parts := _parts(kind, body)):
        return parts
    text = _text_or_digest(body)
    is_form = "x-www-form-urlencoded" in kind.lower() and re.fullmatch(r"[^\s=&]+=\S*", text)
    return _fields(text, secrets) if is_form else text


def _text_or_digest(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if len(data) <= 2**16 and b"\0" not in data:
            return data.decode()
    return f"[body {digest.of_bytes(data)}]"


def _parts(kind: str, body: bytes) -> dict[str, Json]:
    import email.parser
    import email.policy

    parser = email.parser.BytesParser(policy=email.policy.HTTP)
    found: dict[str, list[Json]] = {}
    for part in parser.parsebytes(f"content-type: {kind}\r\n\r\n".encode() + body).iter_parts():
        name, data = str(part.get_param("name", "", "content-disposition")), part.get_payload(decode=True)
        data = data if isinstance(data, bytes) else part.as_bytes()
        file = part.get_filename()
        if not is_credential(name):
            found.setdefault(name, []).append(
                {"file": file, "digest": digest.of_bytes(data)} if file else _text_or_digest(data)
            )
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}
