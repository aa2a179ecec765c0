"""Which item of one draw's list stands for which item of another's."""

from collections import Counter
from functools import cache

from goldentool.compare.matching import pair_up, with_closest
from goldentool.compare.rules.normalized import normalize
from goldentool.compare.text.extraction import facts
from goldentool.core.digest import canonical
from goldentool.core.values import Json, nodes


def _features(item: Json) -> Counter[tuple[str | None, str]]:
    found: Counter[tuple[str | None, str]] = Counter()
    for location, node in nodes(item):
        key = next((step for step in reversed(location) if isinstance(step, str)), None)
        if isinstance(node, str):
            found[key, normalize(node)] += 4
            if " " in node:
                found.update((key, fact.key) for fact in facts(node) if not fact.weak)
        elif not isinstance(node, dict | list):
            found[key, canonical(node)] += 1
    return found


def align(approved: list[Json], other: list[Json]) -> list[int]:
    """For each approved item, the index of its counterpart in a list of the same length."""
    in_place = list(range(len(approved)))
    if len(approved) < 2 or approved == other:
        return in_place
    # Most items pair as equals, and the facts in those need not be read.
    ours, theirs = cache(lambda a: _features(approved[a])), cache(lambda b: _features(other[b]))

    def shared(a: int, b: int) -> int:
        return (ours(a) & theirs(b)).total()

    def distance(a: int, b: int) -> int | None:
        return -2 * count - (a == b) if (count := shared(a, b)) else None

    same = pair_up(dict(enumerate(approved)), dict(enumerate(other)), None)
    pairs = with_closest(same, in_place, in_place, distance)
    spare = iter(sorted(set(in_place) - set(pairs.values())))
    order = [pairs[index] if index in pairs else next(spare) for index in in_place]
    if order == in_place:
        return in_place
    return max(in_place, order, key=lambda each: sum(map(shared, in_place, each)))
