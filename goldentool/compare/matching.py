"""Pairing approved items with actual ones, one to one."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, filterfalse
from typing import TypeAlias

from goldentool.core.digest import canonical
from goldentool.core.errors import NoVerdict
from goldentool.core.limits import PAIRING_TRIES
from goldentool.core.values import Json, Location, is_number, nodes, texts_in

_Fits: TypeAlias = Callable[[int, int], bool]
_Distance: TypeAlias = Callable[[int, int], int | None]
# An approved item's scalars that any item that fits it has too, each with its place in the item.
_Musts: TypeAlias = Callable[[int], Iterable[tuple[Location, Json]]]

# Up to this many candidates are tried in their order.
_FEW = 50


class Tries:
    """Counts the comparisons of a search, which would otherwise grow with the square of its items."""

    def __init__(self, items: int) -> None:
        self._items, self._made, self.has_failed = items, 0, False

    def allow(self) -> bool:
        """Once an item is known to fit nothing, more tries can only make the report shorter."""
        self._made += 1
        if self.has_failed:
            return self._made <= PAIRING_TRIES // 10 + 10 * self._items
        if self._made > PAIRING_TRIES + 10 * self._items:
            raise NoVerdict(
                f"the {self._items} items of a list could not be paired in {self._made - 1} comparisons; "
                "compare one of their fields exactly, such as an id, or sort the list in the target"
            )
        return True


def pair_up(
    approved: Mapping[int, Json], actual: Mapping[int, Json], fits: _Fits | None, musts: _Musts | None = None
) -> dict[int, int]:
    """The largest pairing {approved index: actual index}. Without `fits`, only equal items pair.

    Taking the first item that fits is not enough: under a tolerance it can be the only fit of another.
    """
    by_value: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, item in actual.items():
        by_value[canonical(item)].append(index)
    partner: dict[int, int] = {}
    for index, item in approved.items():
        same = by_value[canonical(item)]
        if same and (fits is None or fits(index, same[0])):
            partner[index] = same.popleft()
    if fits and len(partner) < min(len(approved), len(actual)):
        _Pairing(approved, actual, fits, musts, partner).complete()
    return partner


def _scalar_key(location: Location, value: Json) -> Hashable:
    """Lists inside an item may be in any order too."""
    return *(step for step in location if isinstance(step, str)), type(value) is bool, value


def _words(item: Json) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts_in(item)).casefold()))


def _sorting_key(item: Json) -> tuple[list[float], list[str]]:
    return [node for _, node in nodes(item) if is_number(node)], [text.casefold() for text in texts_in(item)]


def _holders(keys: Mapping[int, Iterable[Hashable]]) -> dict[Hashable, list[int]]:
    found: dict[Hashable, list[int]] = {}
    for index, own in keys.items():
        for key in own:
            found.setdefault(key, []).append(index)
    return found


class _Pairing:
    def __init__(
        self,
        approved: Mapping[int, Json],
        actual: Mapping[int, Json],
        fits: _Fits,
        musts: _Musts | None,
        partner: dict[int, int],
    ) -> None:
        self._approved, self._actual, self._all = approved, actual, list(actual)
        self._fits, self._musts, self._candidates = cache(fits), musts, cache(self._possible)
        self._partner, self._owner = partner, {right: left for left, right in partner.items()}
        self._tries = Tries(max(len(approved), len(actual)))

    def complete(self) -> None:
        for left in self._approved:
            if left not in self._partner and len(self._candidates(left)) > _FEW:
                likely = (right for right in self._likely(left) if right not in self._owner)
                if (right := next((right for right in likely if self._fits(left, right)), None)) is not None:
                    self._partner[left], self._owner[right] = right, left
        self._tries.has_failed = not all(
            self._candidates(i) for i in self._approved if i not in self._partner
        )
        for left in self._approved:
            if left not in self._partner and len(self._owner) < len(self._actual):
                self._tries.has_failed |= not self._augment(left)

    @cached_property
    def _by_scalar(self) -> dict[Hashable, list[int]]:
        def keys(item: Json) -> set[Hashable]:
            return {_scalar_key(at, node) for at, node in nodes(item) if not isinstance(node, dict | list)}

        return _holders({index: keys(item) for index, item in self._actual.items()})

    def _possible(self, left: int) -> Sequence[int]:
        """No other actual item can fit."""
        musts = self._musts(left) if self._musts and len(self._all) > 4 else ()
        holders = (self._by_scalar.get(_scalar_key(*must), []) for must in musts)
        return min(holders, key=len, default=self._all)

    @cached_property
    def _by_word(self) -> dict[Hashable, list[int]]:
        return _holders({index: _words(item) for index, item in self._actual.items()})

    @cached_property
    def _by_rank(self) -> dict[int, int]:
        lefts, rights = (
            sorted((index for index in side if index not in paired), key=lambda i: _sorting_key(side[i]))
            for side, paired in ((self._approved, self._partner), (self._actual, self._owner))
        )
        return dict(zip(lefts, rights, strict=False))

    def _likely(self, left: int) -> Iterator[int]:
        """Guesses: the item of the same rank, those that share its rarest word, and the one in its place."""
        yield from [self._by_rank[left]] if left in self._by_rank else ()
        sharing = filter(None, map(self._by_word.get, sorted(_words(self._approved[left]))))
        yield from min(sharing, key=len, default=[])[:4]
        yield from [left] if left in self._actual else ()

    def _augment(self, start: int) -> bool:
        partner, owner = self._partner, self._owner
        reached_from: dict[int, int] = {}
        queue = deque([start])
        while queue:
            candidates = self._candidates(left := queue.popleft())
            for right in chain(
                filterfalse(owner.__contains__, candidates), filter(owner.__contains__, candidates)
            ):
                if right in reached_from:
                    continue
                if not self._tries.allow():
                    return False
                if not self._fits(left, right):
                    continue
                reached_from[right] = left
                if right in owner:
                    queue.append(owner[right])
                    continue
                free: int | None = right
                while free is not None:
                    left = reached_from[free]
                    owner[free] = left
                    partner[left], free = free, partner.get(left)
                return True
        return False


def with_closest(
    paired: Mapping[int, int], approved: Iterable[int], actual: Iterable[int], distance: _Distance
) -> dict[int, int]:
    """Adds pairs among the leftovers, nearest first, so that a report can name the field that differs."""
    lefts, rights, pairs = set(approved) - paired.keys(), set(actual) - set(paired.values()), dict(paired)
    if len(lefts) * len(rights) > 2500:
        return pairs
    scored = ((distance(left, right), left, right) for left in sorted(lefts) for right in sorted(rights))
    for _, left, right in sorted(entry for entry in scored if entry[0] is not None):
        if left not in pairs and right in rights:
            pairs[left] = right
            rights.remove(right)
    return pairs
