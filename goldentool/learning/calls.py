"""Which calls count, and the different ways in which approved draws made them."""

from collections.abc import Iterable, Mapping
from itertools import permutations

from goldentool.compare.tool_names import is_named_as_change, is_named_as_lookup, name_parts
from goldentool.compare.tools import (
    as_compared,
    compare_tools,
    http_method,
    is_compared,
    is_free,
    settings_for,
)
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.paths import find
from goldentool.core.recording import Call
from goldentool.core.values import Json
from goldentool.learning.proposal import Approved, Disagreement, Draw, tally
from goldentool.learning.rulebook import Rulebook, with_rules
from goldentool.learning.samples import leaves
from goldentool.learning.variation import word_count

Way = list[dict[str, Json]]
_SETTINGS = {
    "common_errors": "a call whose result is an error changed nothing, so it may be retried",
    "null_is_absent": "models differ in whether they leave an argument out or pass null",
    "may_look_up": "a lookup that no approved draw made is reported, and does not fail the run",
}


def learn_calls(book: Rulebook, agents: Mapping[str, Approved], declared: Mapping[str, bool]) -> None:
    """Reads are free. Any other tool may change state, so only a person can free it."""
    written = settings_for(book.ruleset(), Defaults())
    by_name: dict[str, list[ToolCall]] = {}
    for draw in (draw for item in agents.values() for draw in item.comparable):
        for call in draw.outcome.tools or ():
            by_name.setdefault(call.name, []).append(call)
    names_mislead = any(is_named_as_lookup(name) and not reads for name, reads in declared.items())
    for key, reason in _SETTINGS.items() if by_name else ():
        if getattr(written, key) is None and not (key == "may_look_up" and names_mislead):
            book.add(None, "tools", key, "on", reason)
    for name in sorted({*by_name, *declared}):
        calls = [call for call in by_name.get(name, [ToolCall(name)]) if not is_free(call, written)]
        methods = set(map(http_method, calls))
        # Clients put the server's name first, as in mcp__files__read.
        reads = declared.get(name, declared.get(name.rpartition("__")[2]))
        if not calls or reads is False:
            continue
        if reads:
            book.add(None, "tools", name, "free", "its MCP server declares that it only reads")
        elif methods & {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}:
            for method in sorted({"GET", "HEAD"}.intersection(methods)):
                book.add(
                    None, "tools", method, "free_methods", f"{name} takes an HTTP method, and this reads"
                )
        elif is_named_as_lookup(name) and written.may_look_up is not False:
            book.add(None, "tools", name, "free", "its name says that it only reads; see that this is so")
        elif not (seen := _comes_and_goes(book, agents, name)):
            continue
        elif _hands_over(name, calls):
            book.add(None, "tools", name, "free", f"it only hands the conversation over, and {seen.reason}")
        elif not is_named_as_change(name) and book.allows(seen):
            book.add(None, "tools", name, "free", f"{seen.reason}; allowed on request")


def _comes_and_goes(book: Rulebook, agents: Mapping[str, Approved], name: str) -> Disagreement | None:
    ruleset = book.ruleset()
    for fixture_id, item in agents.items():
        settings = settings_for(ruleset, item.fixture)
        made = [draw.outcome.tools or () for draw in item.comparable]
        counts = [sum(call.name == name and is_compared(call, settings) for call in calls) for calls in made]
        if min(counts) < max(counts):
            reason = f"approved draws call it {min(counts)} to {max(counts)} times"
            return Disagreement(fixture_id, "tools", name, tally(counts), reason, "free")
    return None


def _hands_over(name: str, calls: list[ToolCall]) -> bool:
    """Agent frameworks name a hand-over transfer_to_AGENT. Given only a note, it names nothing to act on."""
    given = leaves(call.args for call in calls)
    is_note = all(isinstance(leaf, str) and word_count(leaf) > 4 for leaf in given)
    return is_note and name_parts(name)[:2] in (["transfer", "to"], ["handoff", "to"])


def learn_ways(book: Rulebook, agents: Mapping[str, Approved]) -> None:
    """A draw whose calls fit no approved list adds its changes as another."""
    ruleset = book.ruleset()

    def fits(fixture: FixtureFile, way: Way, draw: Draw) -> bool:
        comparison = compare_tools(ruleset, fixture, [ToolCall(**call) for call in way], draw.sources)
        return not any(finding.fails for finding in comparison.findings)

    for fixture_id, item in agents.items():
        settings, made = settings_for(ruleset, book.fixture(fixture_id)), []
        for draw in () if item.fixture.sealed else item.comparable:
            changes = (call for call in draw.outcome.tools or () if is_compared(call, settings))
            made.append((as_compared(changes, settings.null_is_absent), draw))
        made += [
            (mixed, draw)
            for (way, draw), (other, _) in permutations(made, 2)
            if (mixed := _with_options_of(other, way)) != way
        ]
        for way, draw in made[1:]:
            fixture = book.fixture(fixture_id)
            if not fits(fixture, way, draw) and fits(with_rules(fixture, {"or_tools": [way]}), way, draw):
                book.add_way(fixture_id, way)
        ways = [as_compared(way, True) for way in book.fixture(fixture_id).expected.ways]
        book.drop_idle_rules(fixture_id, ways)


def _with_options_of(other: Way, way: Way) -> Way:
    """Whether an optional argument is given says nothing of the others, so each draw's choice suits all."""
    names = [call["name"] for call in way]
    alike = names == [call["name"] for call in other] and len(set(names)) == len(names)
    if not alike or not all(isinstance(call["args"], dict) for call in way + other):
        return way
    return [
        own | {"args": {key: own["args"].get(key, value) for key, value in theirs["args"].items()}}
        for own, theirs in zip(way, other, strict=True)
    ]


def read_only_hints(calls: Iterable[Call]) -> dict[str, bool]:
    """What MCP servers declare in a recording. Where two disagree on a name, it may change state."""
    hints: dict[str, bool] = {}
    for call in calls:
        for _, tool in find("$.result.tools[*]", call.response) if call.method == "MCP" else ():
            match tool:
                case {"name": str(name), "annotations": {"readOnlyHint": bool(reads)}}:
                    hints[name] = reads and hints.get(name, True)
    return hints
