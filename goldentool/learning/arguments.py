"""Rules for the arguments of calls that change state. What no rule here names stays exact."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from goldentool.compare.precedence import Plan
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import FactIndex
from goldentool.compare.tool_names import name_parts
from goldentool.compare.tools import as_compared, is_compared, settings_for, tool_claims
from goldentool.core.outcome import Outcome
from goldentool.core.paths import find, format_path, format_step, quote
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json, Location, nodes, to_json
from goldentool.learning.gist import FREE_TEXT, gist, is_outgrown, passed_on, text_of
from goldentool.learning.proposal import Approved, Draw, identity
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws, by_field
from goldentool.learning.variation import Field, Variation, is_named_as_text, word_count
from goldentool.learning.wording import rule_for

_CODE = re.compile(r"[=|{}<>\\]|&&|\s--?[a-z]|\s[.~]?/\w").search
_LEFT_OUT = "the agent chooses it, and some calls leave it out"


class _Change(NamedTuple):
    """One call, and its draw up to there. `ruled` has the places in it that a written rule covers."""

    draw: Draw
    args: Json
    ruled: set[Location]


def learn_arguments(book: Rulebook, agents: Mapping[str, Approved]) -> None:
    ruleset = book.ruleset()
    samples: list[FieldDraws] = []
    given: dict[str, list[dict[str, Json]]] = {}
    for fixture_id, item in agents.items():
        for name, changes in _changes(ruleset, item).items():
            given.setdefault(name, []).extend(c.args for c in changes if isinstance(c.args, dict))
            # A sealed fixture's values are erasable, and a path that names one would be tracked.
            samples += _samples(fixture_id, name, changes, None if item.fixture.sealed else _marker(changes))
    optional = {
        f"$[?@.name=={quote(name)}].args{format_step(key)}": key
        for name, calls in given.items()
        for key in dict.fromkeys(key for args in calls for key in args)
        if any(args.get(key) is None for args in calls)
    }
    for path, key in optional.items():
        if is_named_as_text(key) and not _is_program(key):
            book.add(None, "tools", path, "may_add", _LEFT_OUT)
    for group in by_field(samples):
        _learn_argument(book, group, group[0].general in optional)


def _learn_argument(book: Rulebook, group: list[FieldDraws], is_optional: bool) -> None:
    field, path = Field(group), group[0].general
    repeated = [sample for sample in group if len(sample.values) == sample.draw_count > 1]
    variations = {id(sample): field.variation(sample) for sample in repeated}
    if 2 * [*variations.values()].count(Variation.VOLATILE) > len(repeated):
        book.add(None, "tools", path, "ignore", f"the argument {Variation.VOLATILE.value}")
        return
    dates = list(map(_is_chosen, group))
    # A date that the agent mostly chooses can match a tool result by chance.
    mostly_chosen = 2 * dates.count(True) >= len(group)
    if is_optional and (mostly_chosen or all(map(_is_free_text, group))):
        book.add(None, "tools", path, "may_add", _LEFT_OUT)
    for sample, chosen in zip(group, dates, strict=True):
        add = partial(book.add, sample.fixture, "tools", sample.path)
        if chosen or (mostly_chosen and chosen is not None):
            add("ignore" if is_optional else "shape", "the agent chose this date; the input does not give it")
        elif _is_free_text(sample):
            options = passed_on(sample)
            add("ignore" if is_optional and options == gist(1) else rule_for(options), FREE_TEXT)
        elif _is_set(sample.values):
            add("unordered", "the order of these items says nothing")
        elif variations.get(id(sample)) is Variation.CASE:
            add("normalized", f"the argument {Variation.CASE.value}")


def _changes(ruleset: RulesetFile, item: Approved) -> dict[str, list[_Change]]:
    settings, rules = settings_for(ruleset, item.fixture), tool_claims(ruleset, item.fixture)
    found: dict[str, list[_Change]] = {}
    made = [as_compared(draw.outcome.tools) for draw in item.comparable]
    rules = [
        c for c in rules if not is_outgrown(c, (text for calls in made for _, text in find(c.query, calls)))
    ]
    for draw in item.comparable:
        calls = draw.outcome.tools or []
        claimed = Plan(rules, as_compared(calls)).at
        for index, call in enumerate(calls):
            if is_compared(call, settings):
                ruled = {location[2:] for location in claimed if location[:1] in ((), (index,))}
                so_far = Draw(draw.input, Outcome(tools=calls[:index]), number=draw.number)
                found.setdefault(call.name, []).append(_Change(so_far, call.args, ruled))
    return found


def _samples(
    fixture_id: str, name: str, changes: list[_Change], marker: Location | None
) -> Iterator[FieldDraws]:
    """Each argument's values over the draws. `marker` tells the calls to one tool apart."""
    tool = f"@.name=={quote(name)}"
    found: dict[tuple[str, str, str], list[tuple[Draw, Json]]] = {}
    for draw, args, ruled in changes:
        which = ""
        if marker and (mark := dict(nodes(args)).get(marker)) is not None:
            literal = quote(mark) if isinstance(mark, str) else to_json(mark)
            which = f" && @.args{format_path(marker)[1:]}=={literal}"
        for location, value in nodes(args):
            if value is not None and not any(location[: len(place)] == place for place in ruled):
                steps = "".join("[*]" if isinstance(step, int) else format_step(step) for step in location)
                key = next((step for step in reversed(location) if isinstance(step, str)), "")
                found.setdefault((which, steps, key), []).append((draw, value))
    for (which, steps, key), seen in found.items():
        draws, values = zip(*seen, strict=True)
        paths = f"$[?{tool}{which}].args{steps}", f"$[?{tool}].args{steps}"
        yield FieldDraws(fixture_id, draws, values, *paths, key)


def _marker(changes: list[_Change]) -> Location | None:
    """The first place that has a short value of its own in each call of the first draw."""
    calls = [dict(nodes(change.args)) for change in changes if change.draw.number == changes[0].draw.number]
    for location in calls[0] if len(calls) > 1 else ():
        values = [call.get(location) for call in calls]
        is_short = all(type(v) is int or (isinstance(v, str) and word_count(v) == 1) for v in values)
        if is_short and len(set(values)) == len(values):
            return location
    return None


def _is_program(key: str) -> bool:
    return not {"command", "cmd", "code", "script", "sql", "query"}.isdisjoint(name_parts(key))


def _is_free_text(sample: FieldDraws) -> bool:
    """Named as text, or else a sentence of the agent's own. A copied address or a program is neither."""
    if _is_program(sample.key) or not sample.is_text:
        return False
    if is_named_as_text(sample.key):
        return True
    sources = text_of(sample.draws[0].sources())
    return all(word_count(text) > 4 and text not in sources and not _CODE(text) for text in sample.values)


def _is_set(lists: Sequence[Json]) -> bool:
    """Addresses and ids are taken to be one. Any other list has to be seen in another order."""
    if not all(isinstance(value, list) for value in lists) or max(map(len, lists)) < 2:
        return False
    words = [item if isinstance(item, str) and " " not in item else "" for value in lists for item in value]
    kinds = {next((fact.kind for fact in facts(word)), None) for word in words}
    reordered = len({*map(identity, lists)}) > len({tuple(sorted(map(identity, value))) for value in lists})
    return reordered or kinds in ({"email address"}, {"identifier"})


def _is_chosen(sample: FieldDraws) -> bool | None:
    """Whether the agent chose this date. None for what is no date, or one that the user gave."""
    texts = [value for value in sample.values if isinstance(value, str) and word_count(value) <= 3]
    days = [fact for text in texts for fact in facts(text)[:1] if fact.kind == "date"]
    asked = FactIndex(facts_within(draw.sources()[0] for draw in sample.draws) if days else ())
    parts = [fact for text in texts for fact in facts(text)]
    if len(days) < len(sample.values) or any(part in asked for part in parts if part.kind != "year"):
        return None
    if sample.draw_count > 1:
        return len({day.key for day in days}) > 1
    found = FactIndex(facts_within(sample.draws[0].results))
    return not all(part in found for part in parts if part.kind != "time")
