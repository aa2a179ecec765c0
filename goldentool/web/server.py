"""Serving one review on loopback."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from werkzeug.serving import WSGIRequestHandler, make_server

from goldentool.core.errors import GoldenError
from goldentool.review.agenda import Agenda
from goldentool.web.access import Admission
from goldentool.web.app import ReviewApp

LOOPBACK = "127.0.0.1"


class _UnloggedHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: object) -> None:
        pass


@contextmanager
def serving(
    agenda: Agenda, port: int, rationale: str, on_new_link: Callable[[str], None]
) -> Iterator[tuple[ReviewApp, str]]:
    """Gives the app and its first link. A port of 0 is any that is free."""
    try:
        # Left to bind it, Werkzeug would print its own advice and exit.
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise GoldenError(f"cannot listen on {LOOPBACK}:{port}: {cause}; choose another --port") from None
    with listener:
        address, port = listener.getsockname()
        admission = Admission(address, port, on_new_link)
        app = ReviewApp(agenda, admission, rationale)
        server = make_server(
            LOOPBACK, port, app.flask, True, request_handler=_UnloggedHandler, fd=listener.fileno()
        )
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield app, admission.link
    finally:
        # A write that has begun is finished, and none begins after it.
        with app.turn:
            app.is_over = True
        if app.ended.is_set():
            # A tab that was closed meanwhile never takes the last answer.
            app.answered.wait(5)
        server.shutdown()
