"""One run's calls: those that its recording holds, and those that it makes."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace

from goldentool.core.errors import NoVerdict
from goldentool.core.recording import Call
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json, map_text, to_json
from goldentool.providers import wire
from goldentool.providers.streams import rewrite_stream
from goldentool.providers.transport import Request
from goldentool.recording.canonical import as_first_recorded
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import describe_miss, match, nearest, other_values
from goldentool.redaction.redactor import PLACEHOLDER, Redactor, embedded


class Cassette:
    """`unused` are the target's recorded calls that it has not made yet."""

    def __init__(
        self,
        recorded: Sequence[Call],
        mode: Mode,
        draw: int,
        volatile: Volatile,
        conceal: Callable[[Json], Json] = lambda value: value,
        redactor: Redactor | None = None,
    ) -> None:
        self.mode, self.draw, self._volatile, self._conceal = mode, draw, volatile, conceal
        own = [call for call in recorded if call.by_target and call.draw == draw]
        # Every further draw meets the world of the first, so that none has to act again.
        self._must_repeat = bool(own) and mode is not Mode.LIVE
        if mode is Mode.LIVE or (mode is Mode.FILL and not own):
            own = own or [call for call in recorded if call.by_target and call.draw == 0]
            own = [
                call
                for call in own
                if call.role == "world" or (mode is Mode.LIVE and not wire.is_for_a_model(call))
            ]
        self.recorded = [] if mode is Mode.RENEW else own
        self.unused = list(self.recorded)
        # A judge's answer to a question is as good in one draw as in another.
        answers = (call for call in recorded if not call.by_target and mode in (Mode.REPLAY, Mode.FILL))
        self._answers = sorted(answers, key=lambda call: call.draw != draw)
        self._values: dict[str, str] = {}
        self._redactor = redactor
        self._earlier: dict[str, list[str]] = {}
        self._made: dict[int, tuple[Call, int]] = {}
        self._lock, self._turns = threading.Lock(), itertools.count()

    @property
    def calls(self) -> list[Call]:
        """Not yet redacted."""
        return [call for _, (call, _) in sorted(self._made.items())] if self._made else []

    def calls_between(self, start: int, end: int) -> list[Call]:
        """Of two places that `turn` gave."""
        return [call for turn, (call, _) in sorted(self._made.items()) if start < turn < end]

    def in_recorded_order(self) -> list[Call]:
        """Concurrent calls finish in any order, and a replay must always have the same last reply."""
        return [call for _, (call, _) in sorted(self._made.items(), key=lambda made: (made[1][1], made[0]))]

    def turn(self) -> int:
        """A call's place among the others, taken when its reply begins."""
        return next(self._turns)

    def add(self, call: Call, turn: int | None = None, rank: int | None = None) -> None:
        self._made[self.turn() if turn is None else turn] = call, len(self.recorded) if rank is None else rank

    def mark_start_up(self) -> None:
        """The calls so far were made as the target's process started, which a later run does not repeat."""
        for turn, (call, rank) in list(self._made.items()):
            self._made[turn] = replace(call, optional=True), rank

    def mark_retried(self, turns: Sequence[int]) -> None:
        """The target gave up on these. A replay answers at once, so it makes only the attempt after them."""
        kept = [call for turn, (call, _) in self._made.items() if turn not in turns]
        for turn in self._made.keys() & turns:
            call, rank = self._made[turn]
            if any(match(call, other, self._volatile) is not None for other in kept):
                self._made[turn] = replace(call, optional=True), rank

    def excuse(self, is_a_read: Callable[[Call], bool]) -> None:
        """Before the run: it need not make such a request of its recording."""
        self.recorded = [
            replace(call, optional=True) if call.role == "world" and is_a_read(call) else call
            for call in self.recorded
        ]
        self.unused = list(self.recorded)

    def replay(self, asked: Call, request: Request | None = None, may_repeat: bool = False) -> Call | None:
        """The recorded call with this request. With `may_repeat`, one that was used already will do."""
        as_of_old: Call | None = None
        with self._lock:
            candidates: Iterable[Call]
            if asked.by_target:
                candidates = sorted(self.unused, key=lambda call: call.optional)
                candidates += self.recorded[::-1] if may_repeat else []
            else:
                # A question is redacted before it is asked, and less may have been when it was recorded.
                answers = self.rivals(asked)
                candidates = itertools.chain(answers, map(self.concealed, answers))
            for recorded in candidates:
                if recorded.query is None and request and not as_of_old:
                    as_of_old = as_first_recorded(asked, request)
                values = match(
                    recorded, (as_of_old or asked) if recorded.query is None else asked, self._volatile
                )
                if values is None or self._other_values(recorded, values):
                    continue
                if not asked.by_target:
                    self.add(call := _rebound(recorded, asked, values))
                    return call
                self.unused = [call for call in self.unused if call is not recorded]
                # A later reply may speak of a value that only an earlier request held.
                self._values |= values
                for hole in values.keys() & self._sole_placeholders if values else ():
                    self._earlier.setdefault(hole, []).append(values[hole])
                call = _rebound(recorded, asked, self._values)
                self.add(call, rank=next(i for i, known in enumerate(self.recorded) if known is recorded))
                return call
        return None

    @cached_property
    def _sole_placeholders(self) -> set[str]:
        """Where there are two of a kind, requests that come in another order give each the other's value."""
        asked = to_json([[call.path, call.query, call.request] for call in self.recorded])
        kinds = {hole[0]: hole[1] for hole in PLACEHOLDER.finditer(asked)}
        counts = Counter(kinds.values())
        return {hole for hole, kind in kinds.items() if counts[kind] == 1}

    def _other_values(self, recorded: Call, values: dict[str, str]) -> list[str]:
        return list(other_values(recorded, values, self._earlier, self._volatile, self._redactor))

    def has(self, asked: Call, request: Request) -> bool:
        """Whether it could be replayed. That uses nothing up."""
        old = as_first_recorded(asked, request)
        return any(
            match(call, old if call.query is None else asked, self._volatile) is not None
            for call in self.rivals(asked)
        )

    def rivals(self, asked: Call) -> list[Call]:
        """The recorded calls that this one may have been meant to be."""
        if not asked.by_target:
            return [call for call in self._answers if call.role == asked.role]
        return [
            call
            for call in self.unused
            if call.role == asked.role and not call.optional and self._must_repeat
        ]

    def differences(self, asked: Call, rivals: list[Call]) -> str:
        for recorded in rivals:
            if lines := self._other_values(recorded, match(recorded, asked, self._volatile) or {}):
                return "\n".join(lines[:8])
        described = describe_miss(self.concealed(asked), rivals, self._volatile)
        if asked.role == "world" and described.startswith(("$", "query ", "header ")):
            key = "ignore" if described.startswith("$") else "ignore_parameters"
            described += f"\nif that differs on every run, name it under requests.{key} in ruleset.yaml"
        return described

    def concealed(self, call: Call) -> Call:
        """For a message, which cuts values short, after which redaction might not know them."""
        path, query, headers, request = self._conceal([call.path, call.query, call.headers, call.request])
        return replace(call, path=path, query=query, headers=headers, request=request)

    def nearest(self, asked: Call) -> Call | None:
        world = [call for call in self.unused + self.recorded if call.role == "world"]
        return nearest(asked, world, self._volatile) if world else None

    @property
    def _anew(self) -> str:
        """The way to new model calls that does not act on the world again."""
        has_acted = any(call.acts for call in self.recorded)
        return "goldentool run --live, then record --from-batch" if has_acted else "goldentool record --again"

    def require_new(self, asked: Call, is_harmless: bool = False) -> None:
        """For a call that has no recording. Raises unless the mode lets such a call be made."""
        rivals = [] if is_harmless else self.rivals(asked)
        if self.mode is not Mode.REPLAY and not (self.mode is Mode.FILL and asked.by_target and rivals):
            return
        who, again = ("target", self._anew) if asked.by_target else (asked.role, "goldentool record")
        if asked.role == "world":
            near = [call for call in self.unused + self.recorded if call.endpoint == asked.endpoint]
            raise NoVerdict(
                f"the target's request to {asked.host} has no recording, and was not sent: {asked.line}\n"
                f"to send it for real: goldentool record{' --again' if rivals else ''}"
                + (f"\n{self.differences(asked, near)}" if near else "")
            )
        if not rivals:
            raise NoVerdict(
                f"the {who}'s call to {asked.endpoint}{asked.path} has no recording "
                f"(draw {self.draw}); make one with `goldentool record`, or call the model with --live"
            )
        where = f" to {asked.host}" if asked.host != asked.endpoint else ""
        raise NoVerdict(
            f"the {who}'s request{where} differs from its recording; "
            f"if that is intended: {again}\n{self.differences(asked, rivals)}"
        )

    def require_real(self, asked: Call, request: Request) -> None:
        """A replayed token is a placeholder, and the server's refusal of it must not pass for its answer."""
        sent = [request.path, request.headers, asked.request if asked.role == "world" else None]
        holes = {hole[0] for hole in PLACEHOLDER.finditer(unquote(to_json(sent)))}
        if not holes:
            return
        replayed = (call for call in self.recorded if call not in self.unused)
        replies = to_json([[call.reply_headers, call.body, call.text] for call in replayed])
        if any(hole in replies for hole in holes):
            raise NoVerdict(
                f"{self.concealed(asked).line} was not sent: it holds the placeholder of a value "
                "redacted from a replayed reply. Record the whole run anew: goldentool record --again"
            )

    def require_used(self) -> None:
        """For when a replayed target has returned."""
        if left := [call for call in self.unused if not call.optional and self._must_repeat]:
            what = "requests" if any(call.role == "world" for call in left) else "model calls"
            message = (
                f"the target never made {len(left)} of its recorded {what}, the first to "
                f"{left[0].endpoint}{left[0].path}; if that is intended: {self._anew}"
            )
            if left[0].role == "world":
                message += (
                    "\nif a process makes it only once, and it changes nothing, list it under network.live"
                )
            raise NoVerdict(message)


def _rebound(recorded: Call, asked: Call, values: dict[str, str]) -> Call:
    """The reply speaks of the values that the request has this time, not of their placeholders."""
    call = recorded
    if recorded.query is not None:
        call = replace(call, path=asked.path, query=asked.query, headers=asked.headers)
    if recorded.query is not None or isinstance(recorded.request, dict | list):
        call = replace(call, request=asked.request)
    call = replace(call, draw=asked.draw)
    if not values:
        return call

    def restore(value: Json) -> Json:
        return map_text(value, in_text)

    def in_text(text: str) -> str:
        is_json = "[" in text and isinstance(embedded(text), dict | list)
        spelled = {hole: to_json(value)[1:-1] for hole, value in values.items()} if is_json else values
        return PLACEHOLDER.sub(lambda hole: spelled.get(hole[0], hole[0]), text)

    call = replace(call, reply_headers=restore(call.reply_headers))
    return wire.with_body(call, rewrite_stream(call.body, restore) if call.stream else restore(call.body))
