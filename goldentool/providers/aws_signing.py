"""Signing a Bedrock request again (Signature Version 4), once its path or body has been changed."""

import hashlib
import hmac
import os
import re
from urllib.parse import parse_qsl, quote, urlsplit

from goldentool.core.errors import NoVerdict
from goldentool.providers.transport import Request

_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(?P<key>[^/]+)/(?P<scope>[^,]+), ?SignedHeaders=(?P<names>[^,]+)"
)


def signed_again(request: Request, url: str) -> Request:
    """With the key that the target used, and no other. Any other kind of request stays as it is."""
    found, parts = _AUTHORIZATION.match(request.headers.get("authorization", "")), urlsplit(url)
    if not found:
        return request
    secret = os.environ.get("AWS_SECRET_ACCESS_KEY")
    if not secret or os.environ.get("AWS_ACCESS_KEY_ID") != found["key"]:
        if not re.search(r"\.(amazonaws\.com(\.cn)?|api\.aws)$", parts.hostname or ""):
            return request  # A gateway may not look at the signature, and says so if it does.
        raise NoVerdict(
            "a changed request to AWS has to be signed again, with a key in the environment; first run: "
            'eval "$(aws configure export-credentials --format env)"'
        )
    payload, headers = hashlib.sha256(request.body).hexdigest(), dict(request.headers)
    headers |= {"x-amz-content-sha256": payload} if "x-amz-content-sha256" in headers else {}
    sent = {"host": parts.netloc, "content-length": str(len(request.body))} | headers
    names = [name for name in found["names"].split(";") if name in sent]
    pairs = sorted((quote(k, safe=""), quote(v, safe="")) for k, v in parse_qsl(parts.query, True))
    canonical = [
        request.method,
        quote(parts.path),
        "&".join(map("=".join, pairs)),
        "".join(f"{name}:{' '.join(sent[name].split())}\n" for name in names),
        ";".join(names),
        payload,
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", headers.get("x-amz-date", ""), found["scope"], digest])
    key = f"AWS4{secret}".encode()
    for part in (*found["scope"].split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    credential = f"Credential={found['key']}/{found['scope']}"
    authorization = f"AWS4-HMAC-SHA256 {credential}, SignedHeaders={';'.join(names)}, Signature={key.hex()}"
    return request._replace(headers=headers | {"authorization": authorization})
