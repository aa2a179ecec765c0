"""`review --web`."""

import os
import sys
import threading
import webbrowser

from goldentool.cli import terminal, writing
from goldentool.core.plain import count
from goldentool.review.agenda import Agenda
from goldentool.web.server import serving


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal, and use up the link."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


def review_in_browser(agenda: Agenda, port: int, message: str | None) -> None:
    rationale = "" if message is None else writing.rationale(agenda.project, message)

    def tell_next(link: str) -> None:
        terminal.say(f"Opened. If the tab is closed, go on with:\n{link}")

    with serving(agenda, port, rationale, tell_next) as (app, link):
        terminal.say(f"Review {count(len(agenda.failures), 'failure')} at this link, which works once:")
        terminal.out(link)
        terminal.say("Ctrl-C ends the review and writes nothing.")
        if terminal.is_interactive() and _has_screen():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        try:
            app.ended.wait()
        except KeyboardInterrupt:
            with app.turn:
                if app.written is None:
                    raise
    if app.written and agenda.changes:
        writing.report_written(app.written)
    else:
        terminal.say("Nothing was changed.")
