"""An application that goldentool starts inside the seal, and stops when the batch ends."""

import socket
import time
from contextlib import AbstractContextManager, suppress
from urllib.parse import urlsplit

from goldentool.core.errors import NoVerdict
from goldentool.providers.transport import Request, Unreachable, expand, send
from goldentool.targets.processes import Bounds, Child, how_it_ended
from goldentool.targets.target import Site


class Service(AbstractContextManager["Service"]):
    """One thread's own, so that it serves one run at a time."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._child: Child | None = None
        self.variables: dict[str, str] = {}

    def begin(self, argv: list[str], ready: str, bounds: Bounds, has_fixed_port: bool) -> bool:
        """Whether it had to be started."""
        if self._child and not self._child.has_ended:
            return False
        self.__exit__()
        self.variables = dict(self._site.settings.env)
        if not has_fixed_port:
            # It does not listen: another thread's fork could hold it open, and it would seem to be taken.
            with socket.socket() as free:
                free.bind(("127.0.0.1", 0))
                self.variables["PORT"] = str(free.getsockname()[1])
        url = expand(ready, self.variables)
        if _is_listening(url):
            raise NoVerdict(
                f"something answers at {urlsplit(url).netloc} already, and is not inside the seal; "
                "stop it, or write the port as ${PORT}"
            )
        # Other variables are left to the program, which may be a shell.
        argv = [part.replace("${PORT}", self.variables.get("PORT", "${PORT}")) for part in argv]
        child = self._child = self._site.processes.start(argv, self.variables | self._site.env)
        child.keep_reading()
        deadline = time.monotonic() + bounds.seconds
        while not _is_ready(url, bounds.seconds):
            if child.has_ended or time.monotonic() > deadline + bounds.grace():
                how = "" if child.has_ended else f"did not answer at {url} within {bounds.seconds:g} s, and "
                self._child = None
                raise NoVerdict(f"the service {how}{how_it_ended(child.terminate(), child.log)}")
            time.sleep(0.05)
        return True

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.terminate()
            self._child = None


def _is_listening(url: str) -> bool:
    parts = urlsplit(url)
    with suppress(OSError, ValueError), socket.create_connection((parts.hostname, parts.port or 80), 1):
        return True
    return False


def _is_ready(url: str, seconds: float) -> bool:
    with suppress(Unreachable):
        return send(url, Request("GET", "", {}, b""), seconds).status not in (500, 502, 503, 504)
    return False
