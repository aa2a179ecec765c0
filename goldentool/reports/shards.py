"""Joining the JSON reports of a batch's shards."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, count

from goldentool.core import digest
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.report import FixtureResult, ModelChange, Report, Shard, Summary, Usage
from goldentool.runner.sharding import read_report

_MADE_BY = "goldentool run --shard I/N --format json"


def merge(paths: list[str]) -> Report:
    """Raises unless the files are the whole of one selection, each part once."""
    selection, reports = _in_order(paths)
    placed = sorted(chain.from_iterable(map(_placed, reports)), key=lambda pair: pair[0])
    fixtures = [fixture for _, fixture in placed]
    if digest.of_value([fixture.fixture for fixture in fixtures]) != selection:
        cause = "the shards do not add up to the fixtures that were selected; run them again"
        is_balanced = any(report.shard and report.shard.positions for report in reports)
        raise GoldenError(cause + ", all with the same --durations" * is_balanced)
    order = {fixture.fixture: position for position, fixture in enumerate(fixtures)}
    results = [result for report in reports for result in report.results]
    if Counter(result.fixture for result in results) != {f.fixture: f.runs for f in fixtures}:
        raise GoldenError("the shards' results do not match their fixtures; run them again")
    usages = [report.usage for report in reports if report.usage]
    changes: Counter[tuple[tuple[str, ...], tuple[str, ...]]] = Counter()
    for change in chain.from_iterable(report.model_changes for report in reports):
        changes[change.recorded, change.served] += change.runs
    return Report(
        format=1,
        summary=Summary.of(result.status for result in results),
        fixtures=fixtures,
        results=sorted(results, key=lambda result: (order[result.fixture], result.draw)),
        time=min(report.time for report in reports),
        seconds=max(report.seconds for report in reports),
        live=reports[0].live,
        warnings=list(dict.fromkeys(warning for report in reports for warning in report.warnings)),
        usage=Usage.total(usages) if usages else None,
        model_changes=[ModelChange(*models, runs) for models, runs in changes.items()],
    )


def _placed(report: Report) -> Iterator[tuple[int, FixtureResult]]:
    assert report.shard
    positions = report.shard.positions or count(report.shard.index - 1, report.shard.count)
    return zip(positions, report.fixtures, strict=False)


def _in_order(paths: list[str]) -> tuple[str, list[Report]]:
    parts = [(path, *_read(path)) for path in paths]
    first_path, first, whole = parts[0]
    found: dict[int, tuple[str, Report]] = {}
    for path, report, shard in parts:
        name = f"shard {shard.index}/{shard.count}"
        if shard.count != whole.count:
            raise BadFile(path, f"is {name}, but {first_path} is one of {whole.count}")
        if shard.selection != whole.selection:
            cause = "give every shard the same selectors on the same commit"
            raise BadFile(path, f"is from another selection of fixtures than {first_path}; {cause}")
        if report.live != first.live:
            raise BadFile(path, f"only one of this and {first_path} ran with --live")
        if shard.index in found:
            raise BadFile(path, f"repeats {name}, which is in {found[shard.index][0]}")
        if report.interrupted:
            raise BadFile(path, f"{name} was interrupted; run it again")
        found[shard.index] = path, report
    if lacking := whole.count - len(found):
        numbers = range(1, min(whole.count, len(found) + 20) + 1)
        names = [f"{index}/{whole.count}" for index in numbers if index not in found]
        more = f" and {lacking - len(names)} more" if lacking > len(names) else ""
        raise GoldenError(f"missing shard {', '.join(names)}{more}; give the JSON report of every shard")
    return whole.selection, [found[index][1] for index in sorted(found)]


def _read(path: str) -> tuple[Report, Shard]:
    report = read_report(path, _MADE_BY)
    if report.shard is None or not 1 <= report.shard.index <= report.shard.count:
        raise BadFile(path, f"is not a shard's report; make one with: {_MADE_BY}")
    return report, report.shard
