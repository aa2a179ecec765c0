"""One field of one fixture, as each approved draw had it."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import UNSET, Struct
from msgspec.structs import replace

from goldentool.compare.precedence import IGNORE, Claim, Plan
from goldentool.compare.rule import Pair
from goldentool.compare.rules.unordered import Unordered
from goldentool.core.paths import format_step
from goldentool.core.values import Json, Location, as_text, nodes
from goldentool.learning.alignment import align
from goldentool.learning.proposal import Disagreement, Draw, WrittenRule, tally


class FieldDraws(Struct, frozen=True):
    """`values` has one value for each draw, UNSET where it is absent. `general` has [*] for each index."""

    fixture: str
    draws: tuple[Draw, ...]
    values: Sequence[Json]
    path: str = "$"
    general: str = "$"
    key: str = ""
    location: Location = ()
    # The user's rule that covers this field, and whether it does so from further up.
    claim: Claim | None = None
    inherited: bool = False
    reordered: bool = False

    @property
    def pairs(self) -> list[Pair]:
        """The first draw's value with that of each other."""
        further = zip(self.values[1:], self.draws[1:], strict=True)
        return [Pair(self.values[0], value, draw.sources) for value, draw in further]

    @property
    def is_text(self) -> bool:
        return all(isinstance(value, str) for value in self.values)

    @property
    def draw_count(self) -> int:
        """An argument has several values from a draw that calls its tool several times."""
        return len({draw.number for draw in self.draws})

    def disagreement(self, reason: str, allow: WrittenRule | None) -> Disagreement:
        return Disagreement(self.fixture, "output", self.path, tally(self.values), reason, allow)

    def input_holds(self, text: str) -> bool:
        given = self.draws[0].input
        return given is not UNSET and text.casefold() in as_text(given).casefold()


def leaves(values: Iterable[Json]) -> list[Json]:
    return [node for value in values for _, node in nodes(value) if not isinstance(node, dict | list)]


def by_field(samples: Iterable[FieldDraws]) -> Iterable[list[FieldDraws]]:
    """The samples of each path, across the fixtures."""
    groups: dict[str, list[FieldDraws]] = {}
    for sample in samples:
        groups.setdefault(sample.general, []).append(sample)
    return groups.values()


def descend(sample: FieldDraws, plans: Sequence[Plan]) -> Iterator[FieldDraws]:
    """The sample and those below it, for as long as every draw has the same structure.

    `plans` holds the user's rules as they fall on each draw, and is empty if there are none.
    """
    owners = (plan for plan, value in zip(plans, sample.values, strict=False) if value is not UNSET)
    owner = next(owners, None)
    if owner and (claim := owner.at.get(sample.location)):
        sample = replace(sample, claim=claim, inherited=False)
    values = sample.values
    claim = sample.claim
    if claim and claim.rules == IGNORE:
        yield sample
        return
    passed_on = claim if claim and claim.rules != (Unordered(),) else None

    def below(step: str | int, items: list[Json]) -> Iterator[FieldDraws]:
        part = format_step(step)
        key, general = (step, part) if isinstance(step, str) else (sample.key, "[*]")
        child = replace(sample, values=items, key=key, claim=passed_on, inherited=passed_on is not None)
        path, location = sample.path + part, (*sample.location, step)
        return descend(replace(child, path=path, general=sample.general + general, location=location), plans)

    if all(type(value) is dict for value in values):
        yield sample
        for key in dict.fromkeys(key for value in values for key in value):
            yield from below(key, [value.get(key, UNSET) for value in values])
    elif all(type(value) is list and len(value) == len(values[0]) for value in values):
        orders = [align(values[0], value) for value in values]
        yield replace(sample, reordered=any(order != orders[0] for order in orders))
        for index in orders[0]:
            items = [value[order[index]] for value, order in zip(values, orders, strict=True)]
            yield from below(index, items)
    else:
        yield sample
