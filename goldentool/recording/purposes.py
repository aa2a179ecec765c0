"""Requests that are no part of what a target does: its telemetry, and its signing in."""

import re

from goldentool.core.patterns import deferred
from goldentool.core.recording import Call
from goldentool.providers.transport import Request

# Each is matched at the start of HOST/PATH, and takes in only what sends data away.
_TELEMETRY = deferred(
    r"[^/]*(/.*)?/traces/ingest$"  # the OpenAI Agents SDK
    r"|[^/]*smith\.langchain\.com/(api/v1/)?(runs(/batch|/multipart|/[0-9a-f-]{36})?|info)$"
    r"|[^/]*(/.*)?/api/public/(ingestion|otel/.*)$"  # Langfuse
    r"|[^/]*/api/\d+/(envelope|store)/$"  # Sentry
    r"|[^/]*\.posthog\.com/(batch|e|capture|i/v0/e)/?$"
    r"|logfire[\w-]*\.pydantic\.dev/v1/(traces|metrics|logs|info)$"
    r"|(telemetry\.crewai\.com|api\.segment\.io|[\w.-]*\.scarf\.sh|[\w.-]*intake[\w.-]*\.datadoghq\.(com|eu))/"
    r"|[^/]*/v0\.[3-7]/(traces|stats)$"  # Datadog's agent
)
_LOGIN = deferred(r"/(log|sign)[-_]?(in|on)/?$", re.IGNORECASE)
_OTLP = deferred(r".*/v1/(traces|metrics|logs)")


def is_telemetry(host: str, request: Request) -> bool:
    path = request.path.partition("?")[0]
    is_otlp = (
        request.headers.get("content-type") == "application/x-protobuf" or b'"resource' in request.body[:40]
    )
    return bool(_TELEMETRY.match(host + path) or (is_otlp and _OTLP.fullmatch(path)))


def is_login(call: Call) -> bool:
    """A process may keep the session that it gives, and not ask again."""
    return bool(_LOGIN.search(call.path))


def is_sign_in(call: Call) -> bool:
    """A request for a short-lived token: OAuth's, AWS's STS, or one to a cloud machine's own service."""
    body = call.request if isinstance(call.request, dict) else {}
    # A refresh token may be good for one use only, so spending one changes something. Google's is not.
    is_repeatable = body.get("grant_type") != "refresh_token" or call.host == "oauth2.googleapis.com:443"
    return (
        (
            call.method == "POST"
            and body.get("grant_type") not in (None, "authorization_code")
            and is_repeatable
        )
        or (call.host.startswith("sts.") and str(body.get("Action")).startswith("AssumeRole"))
        or call.host.rpartition(":")[0] in ("169.254.169.254", "169.254.170.2", "metadata.google.internal")
    )
