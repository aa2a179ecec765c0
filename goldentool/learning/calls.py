"""Which tools are free, and the arguments of those that are not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from goldentool.compare.precedence import Plan
from goldentool.compare.tools import (
    as_compared,
    is_compared,
    settings_for,
    tool_claims,
)
from goldentool.core.paths import quote
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json
from goldentool.learning.alignment import align
from goldentool.learning.proposal import Approved, Disagreement, Draw, tally
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws, descend, leaves, name_parts
from goldentool.learning.variation import Field, Variation, word_count

# A name never frees a tool. It sets how much evidence does.
_READS = "get list search find lookup look read fetch query retrieve view show describe check browse grep"
_WRITES = (
    "add apply approve book buy cancel charge close commit create delete deploy disable drop edit enable "
    "escalate exchange grant insert issue merge modify move pay place post publish purchase push put refund "
    "remove reset return revoke save schedule send set submit transfer update upload write"
)


@dataclass
class _Use:
    """One tool in one fixture. `calls` holds, for each draw, the arguments of each call by its position."""

    fixture: str
    name: str
    draws: tuple[Draw, ...]
    calls: list[dict[int, Json]]
    plans: list[Plan]

    @property
    def counts(self) -> list[int]:
        return [len(calls) for calls in self.calls]

    @property
    def comes_and_goes(self) -> bool:
        return len(set(self.counts)) > 1

    @cached_property
    def samples(self) -> list[FieldDraws]:
        lists = [list(calls.values()) for calls in self.calls]
        orders = [align(lists[0], arguments) for arguments in lists]
        general = f"$[?@.name=={quote(self.name)}].args"
        found: list[FieldDraws] = []
        for nth, index in enumerate(self.calls[0]):
            values = [arguments[order[nth]] for arguments, order in zip(lists, orders, strict=True)]
            path = general if len(lists[0]) == 1 else f"$[{index}].args"
            claim = self.plans[0].at.get((index,)) if self.plans else None
            root = FieldDraws(
                self.fixture, "tools", self.draws, values, path, general, location=(index, "args")
            )
            found += descend(replace(root, claim=claim, inherited=bool(claim)), self.plans)
        return found

    @property
    def picks_other_arguments(self) -> bool:
        return any(
            sample.claim is None and Field([sample]).variation(sample) is Variation.CHOICE
            for sample in self.samples
        )


def _uses(ruleset: RulesetFile, fixture_id: str, approved: Approved) -> Iterator[_Use]:
    draws = approved.comparable
    settings = settings_for(ruleset, approved.fixture)
    rules = tool_claims(ruleset, approved.fixture)
    plans = [Plan(rules, as_compared(draw.outcome.tools)) for draw in draws] if rules else []
    uses: dict[str, _Use] = {}
    for number, draw in enumerate(draws):
        for index, call in enumerate(draw.outcome.tools or ()):
            if is_compared(call, settings, approved.fixture.expected.tools or []):
                if call.name not in uses:
                    uses[call.name] = _Use(fixture_id, call.name, draws, [{} for _ in draws], plans)
                uses[call.name].calls[number][index] = call.args
    yield from uses.values()


class _Tool:
    def __init__(self, name: str, uses: list[_Use]) -> None:
        self.name, self.uses = name, uses
        parts = name_parts(name)
        verb = next((part for part in parts if part in _READS.split() + _WRITES.split()), "")
        # get_or_create does both.
        both = not {"or", "and"}.isdisjoint(parts) and not set(parts).isdisjoint(_WRITES.split())
        self.reads = verb in _READS.split() and not both
        self._named_to_write = bool(verb) and not self.reads
        self.writes = self._named_to_write and not self._takes_only_prose
        self.further_draws = sum(len(use.draws) - 1 for use in uses)
        self.tried = sum(len(use.draws) > 1 for use in uses)
        self.varied = [u for u in uses if u.comes_and_goes or (self.reads and u.picks_other_arguments)]

    @cached_property
    def _takes_only_prose(self) -> bool:
        """Such a tool names no record and no amount to act on."""
        given = leaves(value for use in self.uses for calls in use.calls for value in calls.values())
        return bool(given) and all(isinstance(leaf, str) and word_count(leaf) > 2 for leaf in given)

    @property
    def varies_by_nature(self) -> bool:
        """Whether its calls vary often enough to be free in fixtures that have not shown it."""
        varied, tried = len(self.varied), self.tried
        if self.reads:
            return varied > 0 and 20 * varied >= tried
        if self.writes:
            return varied >= 5 and 3 * varied >= 2 * tried
        # The evidence has to survive leaving out any one draw.
        counts = self.varied[0].counts if varied == tried == 1 else []
        survives = varied > 1 or max(map(counts.count, counts), default=0) < len(counts) - 1
        if self._takes_only_prose:
            return (survives or not self._named_to_write) and varied > 0 and 10 * varied >= tried
        return survives and 4 * varied >= tried


def learn_calls(book: Rulebook, ruleset: RulesetFile, approved: Mapping[str, Approved]) -> list[FieldDraws]:
    """Free the tools whose calls vary, and return the arguments of the others."""
    by_name: dict[str, list[_Use]] = {}
    for fixture_id, item in approved.items():
        for use in _uses(ruleset, fixture_id, item) if item.fixture.expected.tools is not None else ():
            by_name.setdefault(use.name, []).append(use)
    tools = [_Tool(name, uses) for name, uses in sorted(by_name.items())]
    free_readers = sum(tool.reads and tool.varies_by_nature for tool in tools)
    samples: list[FieldDraws] = []
    for tool in tools:
        counts = f"{len(tool.varied)} of the {tool.tried} fixtures that use it and have several draws"
        if tool.varies_by_nature:
            book.add(None, "tools", tool.name, "free", f"its calls differ between draws in {counts}")
        elif tool.reads and tool.further_draws < 4 and free_readers >= 2:
            reason = f"it is named as a lookup, as are {free_readers} tools whose calls vary"
            reason += f", and only {tool.further_draws} further draws repeat its calls"
            book.add(None, "tools", tool.name, "free", reason)
        else:
            varied = {use.fixture for use in tool.varied}
            for use in tool.uses:
                if use.fixture in varied:
                    _free_in_fixture(book, tool, use)
                else:
                    samples += use.samples
    return samples


def _free_in_fixture(book: Rulebook, tool: _Tool, use: _Use) -> None:
    low, high = min(use.counts), max(use.counts)
    how = f"{low} to {high} times" if low < high else "with different arguments"
    reason = f"{len(use.draws)} approved draws call {tool.name} {how}"
    if tool.writes:
        book.ask(Disagreement(use.fixture, "tools", tool.name, tally(use.counts), reason, "free"))
    else:
        book.add(use.fixture, "tools", tool.name, "free", reason)
