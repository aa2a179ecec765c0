"""Whether two variants differ by more than chance. A unit is a fixture, however many draws it has."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

LEVEL = 0.05
_Z = 1.959964
_NEGLIGIBLE = 1e-18


def sign_flip_p(differences: Sequence[Fraction]) -> float:
    """The exact two-sided permutation test of their sum. With one draw a fixture it is McNemar's."""
    scale = math.lcm(*(difference.denominator for difference in differences))
    steps = [int(difference * scale) for difference in differences if difference]
    sums = {0: 1.0}
    for size, count in Counter(map(abs, steps)).items():
        flips = {size * (2 * ups - count): chance for ups, chance in _coin_tosses(count).items()}
        joint: defaultdict[int, float] = defaultdict(float)
        for total, chance in sums.items():
            for more, its_chance in flips.items():
                joint[total + more] += chance * its_chance
        sums = {total: chance for total, chance in joint.items() if chance > _NEGLIGIBLE}
    seen = abs(sum(steps))
    return min(1.0, math.fsum(chance for total, chance in sums.items() if abs(total) >= seen))


def _coin_tosses(count: int) -> dict[int, float]:
    chances, ways, all_ways = {}, 1, 2**count
    for heads in range(count + 1):
        if (chance := ways / all_ways) > _NEGLIGIBLE:
            chances[heads] = chance
        ways = ways * (count - heads) // (heads + 1)
    return chances


def mean_interval(differences: Sequence[Fraction]) -> tuple[float, float]:
    """At 95%. One made-up fixture that each side wins outright keeps it wide where few or none differ.

    With one draw a fixture it is Bonett and Price's interval for paired proportions.
    """
    values = [*map(float, differences), 1.0, -1.0]
    mean = math.fsum(values) / len(values)
    half = _Z * math.sqrt(math.fsum((value - mean) ** 2 for value in values)) / len(values)
    return max(-1.0, mean - half), min(1.0, mean + half)


def holm(ps: Sequence[float]) -> list[float]:
    """Raised, so that LEVEL bounds the chance of any false finding among them."""
    adjusted, highest = list(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, (len(ps) - rank) * ps[index]))
    return adjusted


def fewest_to_tell(pairs: int) -> int:
    """How many fixtures have to differ, all in one direction, for one of so many pairs to be told apart."""
    return math.floor(math.log2(2 * pairs / LEVEL)) + 1
