"""One shard's share of a selection."""

import heapq
from pathlib import Path
from typing import NamedTuple

import msgspec

from goldentool.core import digest
from goldentool.core.errors import BadFile
from goldentool.core.report import Report, Shard


class Share(NamedTuple):
    """The Ith of N parts. `durations` is the path of an earlier report."""

    number: int
    of: int
    durations: str | None = None

    def take(self, labels: list[str]) -> tuple[Shard, list[int]]:
        """With it come the positions of its fixtures."""
        shard = Shard(self.number, self.of, digest.of_value(labels))
        if not self.durations:
            return shard, list(range(self.number - 1, len(labels), self.of))
        positions = balanced(_microseconds(self.durations, labels), self.of, self.number)
        return msgspec.structs.replace(shard, positions=tuple(positions)), positions


def balanced(costs: list[int], shards: int, number: int) -> list[int]:
    """The longest goes first, each to the shard that has least so far."""
    loads, own = [(0, shard) for shard in range(1, min(shards, len(costs)) + 1)], []
    for position in sorted(range(len(costs)), key=lambda position: -costs[position]):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load + costs[position], shard))
        if shard == number:
            own.append(position)
    return sorted(own)


def _microseconds(path: str, labels: list[str]) -> list[int]:
    """Whole numbers, so that every machine adds them up alike. A new fixture counts as a middling one."""
    from statistics import median

    report, taken = read_report(path, "goldentool run --format json"), dict[str, int]()
    if report.shard and report.shard.count > 1:
        raise BadFile(path, "has only one shard's durations; join them with: goldentool report --merge")
    for result in report.results:
        taken[result.fixture] = taken.get(result.fixture, 0) + max(1, round(min(result.seconds, 1e9) * 1e6))
    known = [taken[label] for label in labels if label in taken]
    usual = round(median(known)) if known else 1
    return [taken.get(label, usual) for label in labels]


def read_report(path: str, made_by: str) -> Report:
    try:
        report = msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"), type=Report)
    except UnicodeDecodeError:
        raise BadFile(path, "not UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadFile(path, f"is not a whole report of `{made_by}`: {error}") from None
    if report.format != 1:
        raise BadFile(path, f"has format {report.format}, and this goldentool reads 1; upgrade it")
    return report
