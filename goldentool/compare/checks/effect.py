"""`effect`: what the run did to the world."""

from decimal import Decimal

from msgspec import UNSET

from goldentool.compare.evidence import Evidence, Violation
from goldentool.compare.walk import quoting_hint
from goldentool.core.effects import Effect
from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, brief, equal, includes, is_number


def violations(effect: Effect, evidence: Evidence) -> list[Violation]:
    before: Json = evidence.world.observed_before(effect).value if effect.looks_before else UNSET
    if effect.before is not UNSET and not includes(before, effect.before):
        raise NoVerdict(
            f"the world was not ready: before the run, expected {brief(effect.before)}, found {brief(before)}"
        )
    after, rows = evidence.world.observe(effect, evidence)
    found = []

    def expect(key: str, holds: bool, expected: Json, actual: Json, message: str) -> None:
        if not holds:
            found.append(Violation(f"$.{key}", message, expected, actual))

    if effect.after is not UNSET:
        message = f"after the run, expected {brief(effect.after)}, found {brief(after)}"
        expect(
            "after",
            includes(after, effect.after),
            effect.after,
            after,
            message + quoting_hint(effect.after, after),
        )
    if effect.rows is not None:
        expect("rows", rows == effect.rows, effect.rows, rows, f"expected {effect.rows} rows, found {rows}")
    if effect.changed is not None:
        changed = not equal(before, after)
        message = f"changed from {brief(before)} to {brief(after)}" if changed else f"still {brief(after)}"
        expect("changed", changed == effect.changed, effect.changed, changed, message)
    if effect.delta is not None:
        # SUM over no rows is null.
        first, last = (0 if value is None else value for value in (before, after))
        if not (is_number(first) and is_number(last)):
            raise NoVerdict(f"delta needs numbers, but found {brief(before)} and then {brief(after)}")
        holds = Decimal(str(last)) - Decimal(str(first)) == Decimal(str(effect.delta))
        message = f"expected a change of {effect.delta:+}, went from {first} to {last}"
        expect("delta", holds, effect.delta, last - first, message)
    return found
