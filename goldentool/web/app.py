"""The page, and the requests by which it drives an agenda."""

import itertools
import threading
from collections.abc import Callable
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
from flask import Flask, Response, abort, request
from msgspec import Meta, Struct
from werkzeug.exceptions import HTTPException

from goldentool.audit.editor import Written
from goldentool.audit.rationales import require_rationale
from goldentool.core.errors import GoldenError, Refused
from goldentool.reports.formats.page.assets import script_with, style_with
from goldentool.review.agenda import Agenda
from goldentool.web import views
from goldentool.web.access import HEADERS, Admission

_SCRIPTS = ("server.js", "list.js", "detail.js", "dialogs.js", "commands.js")
Position = Annotated[int, Meta(ge=0)]


class PageRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """`choice` is one of those for the first of `positions`."""

    positions: list[Position] = []
    action: Literal["accept", "reject", "clear", "relax"] | None = None
    choice: Position = 0
    rationale: str | None = None
    stamp: str = ""


def _own(name: str) -> str:
    return (files("goldentool.web") / "page" / name).read_text(encoding="utf-8")


def _json(status: int = 200, **fields: object) -> Response:
    return Response(msgspec.json.encode(fields), status, mimetype="application/json")


class ReviewApp:
    """`written` stays None if the review is discarded. Hold `turn` to keep requests off the agenda."""

    def __init__(self, agenda: Agenda, admission: Admission, rationale: str) -> None:
        self._agenda, self._admission = agenda, admission
        self.turn, self.ended, self.answered = threading.Lock(), threading.Event(), threading.Event()
        self.written: Written | None = None
        self.is_over = False
        self._serials = itertools.count(1)
        self._commands: dict[str, Callable[[PageRequest], object]] = {
            "open": lambda _: views.opening(agenda, rationale),
            "show": self._show,
            "choices": lambda asked: list(map(views.choice_view, agenda.choices(self._first(asked)))),
            "decide": self._decide,
            "undo": lambda _: agenda.undo(),
            "write": self._write,
            "discard": self._discard,
        }
        self.flask = app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = 2**22
        app.before_request(lambda: admission.require_own_site(request))
        app.after_request(self._harden)
        app.register_error_handler(HTTPException, lambda e: _json(e.code or 500, error=e.description))
        for path, text, kind in (
            ("/", _own("review.html"), "text/html"),
            ("/icon.svg", _own("icon.svg"), "image/svg+xml"),
            ("/review.css", style_with(_own("review.css")), "text/css"),
            ("/review.js", script_with(*map(_own, _SCRIPTS)), "text/javascript"),
        ):
            app.add_url_rule(path, path, Response, defaults={"response": text, "mimetype": kind})
        app.post("/api/admit")(self._admit)
        app.post(f"/api/<any({','.join(self._commands)}):command>")(self._answer)

    @staticmethod
    def _harden(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    def _admit(self) -> Response:
        with self.turn:
            return _json(result=self._admission.admit(request))

    def _answer(self, command: str) -> Response:
        """Every answer has the agenda as it now stands, since a refusal can change it too."""
        self._admission.require_key(request)
        try:
            asked = msgspec.json.decode(request.get_data(), type=PageRequest)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            abort(400, f"The request cannot be read: {error}")
        if max(asked.positions, default=0) >= len(self._agenda.failures):
            abort(400, "The request names a failure that is not in this review.")
        with self.turn:
            if self.is_over:
                abort(410, "This review has ended.")
            try:
                status, fields = 200, {"result": self._commands[command](asked)}
            except (GoldenError, OSError) as error:
                status, fields = 409, {"error": str(error)}
            response = _json(
                status, **fields, agenda=views.agenda_view(self._agenda), serial=next(self._serials)
            )
            if self.is_over:
                self.ended.set()
                response.call_on_close(self.answered.set)
            return response

    @staticmethod
    def _first(asked: PageRequest) -> int:
        return asked.positions[0] if asked.positions else abort(400, "The request names no failure.")

    def _show(self, asked: PageRequest) -> object:
        self._agenda.recheck([at := self._first(asked)])
        return views.failure_view(self._agenda, at)

    def _decide(self, asked: PageRequest) -> list[int]:
        agenda = self._agenda
        rationale = asked.rationale and require_rationale(asked.rationale, agenda.project.work_tree())
        if asked.action is None:
            abort(400, "The request names no action.")
        if asked.action == "relax":
            choices = agenda.choices(self._first(asked))
            if asked.choice >= len(choices):
                raise Refused("That rule is no longer on offer.")
            changed = agenda.relax(asked.positions, choices[asked.choice])
        else:
            actions = {"accept": agenda.accept, "reject": agenda.reject, "clear": agenda.clear}
            changed = actions[asked.action](asked.positions)
        if rationale:
            agenda.explain(changed if asked.action == "relax" else asked.positions, rationale)
        return changed

    def _write(self, asked: PageRequest) -> Written:
        if asked.stamp != views.agenda_view(self._agenda).stamp:
            raise Refused("The decisions were changed in another tab. Look them over, and write again.")
        self.written = self._agenda.write(asked.rationale or "")
        self.is_over = True
        return self.written

    def _discard(self, _: PageRequest) -> None:
        self.is_over = True
