"""Who may use the review: one tab, on this machine, that was given the link."""

import secrets
from collections.abc import Callable
from hmac import compare_digest

from flask import Request, abort

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SEE_TERMINAL = "Open the newest link in the terminal where goldentool review --web is running."


def _bears(request: Request, secret: str) -> bool:
    return compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {secret}".encode())


class Admission:
    """The link's token is traded, once, for a key that the tab keeps.

    The key is no cookie, since a browser would send that to every other port of this host too.
    """

    def __init__(self, address: str, port: int, on_new_link: Callable[[str], None]) -> None:
        self._hosts, self._on_new_link = (f"{address}:{port}", f"localhost:{port}"), on_new_link
        self._token, self._key = secrets.token_urlsafe(), secrets.token_urlsafe()

    @property
    def link(self) -> str:
        return f"http://{self._hosts[0]}/#{self._token}"

    def require_own_site(self, request: Request) -> None:
        """Host stops a site whose name was pointed at loopback, and Origin one that posts from its page."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if host not in self._hosts:
            abort(403, f"This review answers only at {' and '.join(self._hosts)}.")
        if origin != f"http://{host}" and (origin or request.method not in ("GET", "HEAD")):
            abort(403, "This review answers only its own page.")

    def admit(self, request: Request) -> str:
        """The tab that came before is shut out, and there is a new link in case this one is closed."""
        if not _bears(request, self._token):
            abort(401, f"This link has been used, or is of another review. {_SEE_TERMINAL}")
        self._token, self._key = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._on_new_link(self.link)
        return self._key

    def require_key(self, request: Request) -> None:
        if not _bears(request, self._key):
            abort(401, f"This tab does not hold the review. {_SEE_TERMINAL}")
