"""A review in progress, in a terminal or a browser. Nothing is written before `write`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from goldentool.audit.editor import Editor, Written
from goldentool.audit.rationales import require_rationale
from goldentool.core.errors import Refused
from goldentool.core.findings import Finding
from goldentool.review import decisions
from goldentool.review.decisions import Decision, Failure, Relaxation
from goldentool.store.project import Project


class ReviewRuling(NamedTuple):
    """`left` is what still fails under a relaxed fixture's looser rules."""

    action: Literal["accept", "reject", "relax"]
    relaxations: tuple[Relaxation, ...] = ()
    left: tuple[Finding, ...] = ()
    rationale: str | None = None


class Agenda:
    """A failure is named by its position. Each call that decides is one step to undo, and returns the
    positions that it changed."""

    def __init__(self, project: Project, failures: list[Failure]) -> None:
        self.project, self.failures = project, list(failures)
        self.rulings: dict[int, ReviewRuling] = {}
        self._steps: list[dict[int, ReviewRuling | None]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._steps)

    @property
    def changes(self) -> list[int]:
        """Those whose fixtures will be written."""
        return sorted(at for at, ruling in self.rulings.items() if ruling.action != "reject")

    @property
    def unexplained(self) -> list[int]:
        return [at for at in self.changes if not self.rulings[at].rationale]

    def _under_way(self, at: int) -> ReviewRuling:
        """A relaxing that has not cleared everything goes on. Any other ruling is replaced."""
        ruling, raw = self.rulings.get(at), self.failures[at].raw
        if ruling and ruling.left:
            return ruling
        return ReviewRuling("relax", left=tuple(f for f in raw.findings if f.fails) if raw else ())

    def failing(self, at: int) -> tuple[Finding, ...]:
        """What there is to relax, which is done in this order."""
        return self._under_way(at).left

    def choices(self, at: int) -> list[Relaxation]:
        failure, so_far = self.failures[at], self._under_way(at)
        if failure.obstacle or not so_far.left:
            return []
        return decisions.relaxations(Editor(self.project), failure, so_far.relaxations, so_far.left[0])

    @cached_property
    def decided(self) -> set[int]:
        """Those whose expectation a person decided."""
        suite = self.project.work_tree()
        return {
            at for at, failure in enumerate(self.failures) if decisions.is_decided(suite, failure.subject)
        }

    def accept(self, positions: Iterable[int]) -> list[int]:
        """A decided expectation is replaced only by itself, and never as one of several."""
        positions = list(positions)
        if len(positions) > 1:
            positions = [at for at in positions if at not in self.decided]
        return self._step({at: self._under_way(at)._replace(action="accept", left=()) for at in positions})

    def reject(self, positions: Iterable[int]) -> list[int]:
        return self._step(dict.fromkeys(positions, ReviewRuling("reject")))

    def clear(self, positions: Iterable[int]) -> list[int]:
        return self._step(dict.fromkeys(positions))

    def relax(self, positions: Iterable[int], like: Relaxation) -> list[int]:
        """Each gets that kind of rule on that path, with its own values, if the rule clears a finding."""
        editor, made = Editor(self.project), {}
        for at in positions:
            failure, so_far = self.failures[at], self._under_way(at)
            for finding in () if failure.obstacle else so_far.left:
                if found := decisions.relaxations(editor, failure, so_far.relaxations, finding, like):
                    chosen = (*so_far.relaxations, found[0])
                    left = decisions.still_failing(editor, failure, chosen)
                    made[at] = so_far._replace(relaxations=chosen, left=tuple(left))
                    break
        return self._step(made)

    def explain(self, positions: Iterable[int], rationale: str) -> None:
        """Give rulings that were just made a rationale of their own."""
        rationale = require_rationale(rationale)
        for at in self.rulings.keys() & positions:
            self.rulings[at] = self.rulings[at]._replace(rationale=rationale)

    def undo(self) -> list[int]:
        return list(self._put(self._steps.pop().items())) if self._steps else []

    def _step(self, made: dict[int, ReviewRuling] | dict[int, ReviewRuling | None]) -> list[int]:
        if before := self._put(made.items()):
            self._steps.append(before)
        return list(before)

    def _put(self, made: Iterable[tuple[int, ReviewRuling | None]]) -> dict[int, ReviewRuling | None]:
        before = {}
        for at, ruling in made:
            is_barred = ruling and ruling.action != "reject" and self.failures[at].obstacle
            if ruling != self.rulings.get(at) and not is_barred:
                before[at] = self.rulings.pop(at, None)
                self.rulings |= {at: ruling} if ruling else {}
        return before

    def recheck(self, positions: list[int]) -> list[int]:
        """Look at the files again. Returns those that can no longer be changed, and drops their rulings."""
        fresh = decisions.rechecked(self.project, [self.failures[at] for at in positions])
        for at, failure in zip(positions, fresh, strict=True):
            self.failures[at] = failure
        dropped = [at for at in self.changes if self.failures[at].obstacle]
        self._put((at, None) for at in dropped)
        return dropped

    def _decision(self, at: int) -> Decision:
        ruling = self.rulings[at]
        return Decision(self.failures[at], ruling.action == "accept", [*ruling.relaxations], ruling.rationale)

    def write(self, rationale: str) -> Written:
        """All or nothing. `rationale` is for the `unexplained`."""
        if dropped := self.recheck(self.changes):
            stale = (self.failures[at] for at in dropped[:20])
            lines = [f"{failure.subject.label} cannot be accepted: {failure.obstacle}" for failure in stale]
            more = [f"and {len(dropped) - 20} more"] if len(dropped) > 20 else []
            raise Refused("\n".join([*lines, *more, "Nothing was written."]))
        written = Written()
        if made := list(map(self._decision, self.changes)):
            shared = rationale if self.unexplained else str(made[0].rationale)
            written = decisions.apply(self.project, made, shared)
        for at in self.rulings.keys() - self.changes:
            decisions.reject(self.project, self.failures[at])
        return written
