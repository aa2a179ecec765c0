"""One HTTP exchange, under a deadline and a size limit. Redirects are not followed."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from goldentool.core.errors import NoVerdict
from goldentool.core.limits import FILE_BYTES

if TYPE_CHECKING:
    import urllib3


class Request(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Unreachable(NoVerdict):
    """No reply came, or not in time."""


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", host))


@cache
def _pool(scheme: str, host: str) -> "urllib3.PoolManager":
    from urllib.request import getproxies, proxy_bypass

    import urllib3

    proxy = getproxies().get(scheme)
    if proxy and not is_loopback(host) and not proxy_bypass(host):
        login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
        return urllib3.ProxyManager(proxy, proxy_headers=login, maxsize=64)
    return urllib3.PoolManager(maxsize=64)


def send(base: str, request: Request, timeout: float, max_bytes: int = FILE_BYTES) -> Response:
    """The URL is `base` and the request's path. Header names come back in lower case, the body decoded."""
    import urllib3

    deadline = time.monotonic() + timeout
    where = "the URL"
    try:
        parts = urlsplit(base)
        if parts.scheme not in ("http", "https"):
            raise NoVerdict("the URL must start with http:// or https://")
        where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        reply = _pool(parts.scheme, parts.hostname or "").urlopen(
            request.method,
            base + request.path,
            body=request.body or None,
            # A server may drop an idle connection just as it is reused, and a POST cannot be sent twice.
            headers={**request.headers, "connection": "close"},
            timeout=timeout,
            retries=False,
            redirect=False,
            preload_content=False,
        )
        body = bytearray()
        while chunk := reply.read1(2**16, decode_content=True):
            body += chunk
            if len(body) > max_bytes or time.monotonic() > deadline:
                reply.close()
                if len(body) > max_bytes:
                    raise NoVerdict(f"{where} sent more than the limit of {max_bytes} bytes")
                raise TimeoutError
        reply.release_conn()
    except urllib3.exceptions.NewConnectionError as error:
        raise Unreachable(f"cannot reach {where}: {error.__cause__ or 'no connection'}") from None
    except (urllib3.exceptions.TimeoutError, TimeoutError):
        raise Unreachable(f"{where} timed out after {timeout:g} s") from None
    except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        # The text of such an error can repeat a header or a query, with the key in it.
        raise Unreachable(f"no usable reply from {where}: {type(error).__name__}") from None
    return Response(reply.status, {name.lower(): value for name, value in reply.headers.items()}, bytes(body))


def send_patiently(
    base: str,
    request: Request,
    timeout: float,
    patience: float,
    on_wait: Callable[[float], None],
    max_bytes: int = FILE_BYTES,
) -> Response:
    """Wait out rate limits for as long as the provider asks, up to `patience` seconds in all."""
    while True:
        started = time.monotonic()
        response = send(base, request, timeout, max_bytes)
        delay = _retry_after(response) if response.status in (429, 503, 529) else None
        if delay is None or delay > patience:
            return response
        patience -= delay
        on_wait(delay + time.monotonic() - started)
        time.sleep(delay)


def _retry_after(response: Response) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    # Google says it in the body.
    in_body = re.search(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', response.body)
    asked = response.headers.get("retry-after") or (in_body[1].decode() if in_body else "")
    for text, unit in ((response.headers.get("retry-after-ms", ""), 0.001), (asked, 1)):
        if re.fullmatch(r"\d+(\.\d+)?", text):
            return max(float(text) * unit, 0.05)
    date = parsedate_tz(asked)
    return max(mktime_tz(date) - time.time(), 0.05) if date else None


def expand(text: str) -> str:
    """${NAME} from the environment, so that no address or token need be in a tracked file."""
    try:
        return re.sub(r"\$\{(\w+)\}", lambda name: os.environ[name[1]], text)
    except KeyError as error:
        raise NoVerdict(f"the environment variable {error.args[0]} is not set") from None


def refusal(message: str) -> Response:
    """An error in a form that the SDKs show, and do not retry."""
    body = {
        "type": "error",
        "error": {"type": "goldentool", "code": 400, "message": f"goldentool: {message}"},
    }
    return Response(
        400, {"content-type": "application/json", "x-should-retry": "false"}, json.dumps(body).encode()
    )
