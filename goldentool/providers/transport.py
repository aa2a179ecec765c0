"""One HTTP exchange, under a deadline and a size limit. Redirects are not followed."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from goldentool.core.errors import NoVerdict
from goldentool.core.limits import FILE_BYTES

if TYPE_CHECKING:
    import ssl

    import urllib3

# Those of one connection, which a proxy does not pass on.
_HOPS = "accept-encoding connection content-length expect host http2-settings keep-alive te trailer upgrade"
HOP_HEADERS = frozenset([*_HOPS.split(), "proxy-authorization", "proxy-connection", "transfer-encoding"])
_BACK_OFF = (0.5, 1, 2, 4, 8, 16)


class Request(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes


class Response(NamedTuple):
    """A body that is still coming is in `rest`. A line break parts the values of a repeated header."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    rest: Iterator[bytes] | None = None

    def whole(self) -> "Response":
        return Response(self.status, self.headers, self.body + b"".join(self.rest or ()))


class Unreachable(NoVerdict):
    """No reply came, or not in time."""


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", host))


def warm_up() -> None:
    """For a run that is timed, since the first request would pay for these imports."""
    for module in ("urllib.request", "urllib3"):
        import_module(module)


@lru_cache(maxsize=64)
def _route(scheme: str, host: str, context: "ssl.SSLContext | None") -> "Callable[[], urllib3.PoolManager]":
    """Each request gets a pool of its own: a server may close a connection without saying so."""
    from urllib.request import getproxies, proxy_bypass

    import urllib3

    proxy, tls = getproxies().get(scheme), dict[str, Any]()
    if context:
        tls = {"ssl_context": context} | ({} if context.check_hostname else {"cert_reqs": "CERT_NONE"})
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)  # That is the target's choice.
    if proxy and not is_loopback(host) and not proxy_bypass(host):
        login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
        return partial(urllib3.ProxyManager, proxy, proxy_headers=login, **tls)
    return partial(urllib3.PoolManager, **tls)


def send(base: str, request: Request, timeout: float, max_bytes: int = FILE_BYTES) -> Response:
    return open_reply(base, request, timeout, max_bytes).whole()


def open_reply(
    base: str,
    request: Request,
    timeout: float,
    max_bytes: int = FILE_BYTES,
    context: "ssl.SSLContext | None" = None,
) -> Response:
    """The URL is `base` and the request's path. Header names come back in lower case, the body decoded.

    A successful reply of no stated length is not waited for.
    """
    deadline, where = time.monotonic() + timeout, "the URL"
    with _reaching(where, timeout):
        parts = urlsplit(base)
    if parts.scheme not in ("http", "https"):
        raise NoVerdict("the URL must start with http:// or https://")
    where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    with _reaching(where, timeout):
        reply = _route(parts.scheme, parts.hostname or "", context)().urlopen(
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

    def chunks() -> Iterator[bytes]:
        size = 0
        with _reaching(where, timeout), closing(reply):
            while chunk := reply.read1(2**16, decode_content=True):
                if (size := size + len(chunk)) > max_bytes:
                    raise NoVerdict(f"{where} sent more than the limit of {max_bytes} bytes")
                if time.monotonic() > deadline:
                    raise TimeoutError
                yield chunk

    headers = {name.lower(): "\n".join(reply.headers.getlist(name)) for name in reply.headers}
    if headers.get("content-encoding") in reply.CONTENT_DECODERS:
        del headers["content-encoding"]
    response = Response(reply.status, headers, b"", chunks())
    is_stream = "content-length" not in headers or "stream" in headers.get("content-type", "")
    return response if reply.status == 200 and is_stream and request.method != "HEAD" else response.whole()


@contextmanager
def _reaching(where: str, timeout: float) -> Iterator[None]:
    from urllib3 import exceptions

    try:
        yield
    except exceptions.NewConnectionError as error:
        raise Unreachable(f"cannot reach {where}: {error.__cause__ or 'no connection'}") from None
    except (exceptions.TimeoutError, TimeoutError):
        raise Unreachable(f"{where} timed out after {timeout:g} s") from None
    except (exceptions.HTTPError, OSError, ValueError) as error:
        # The text of such an error can repeat a header or a query, with the key in it.
        why = "its certificate is not trusted" if "CERTIFICATE_VERIFY" in str(error) else type(error).__name__
        raise Unreachable(f"no usable reply from {where}: {why}") from None


def send_patiently(
    base: str,
    request: Request,
    timeout: float,
    patience: float,
    max_bytes: int = FILE_BYTES,
    backs_off: bool = False,
) -> Response:
    """Wait out rate limits for as long as the server asks, up to `patience` seconds in all.

    With `backs_off`, also for a while where a provider names no time.
    """
    import random

    pauses = iter(_BACK_OFF if backs_off else ())
    while True:
        response = send(base, request, timeout, max_bytes)
        delay = _retry_after(response) if response.status in (429, 503, 529) else None
        if delay is None and response.status in (429, 529) and b"insufficient_quota" not in response.body:
            delay = next((pause * random.uniform(0.75, 1.25) for pause in pauses), None)
        if delay is None or delay > patience:
            return response
        patience -= delay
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


def expand(text: str, own: Mapping[str, str] | None = None) -> str:
    """${NAME} from the environment, so that no address or token need be in a tracked file."""
    try:
        return re.sub(r"\$\{(\w+)\}", lambda name: (own or {}).get(name[1]) or os.environ[name[1]], text)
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
