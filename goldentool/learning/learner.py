"""Learning, end to end: propose rules, keep every fixture able to fail, and try them on every draw."""

from collections.abc import Iterator, Mapping

from msgspec import UNSET

from goldentool.compare.expectation import can_fail, changes
from goldentool.compare.precedence import Plan, claims
from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.paths import find
from goldentool.core.ruleset import RulesetFile
from goldentool.learning.arguments import learn_arguments
from goldentool.learning.calls import learn_calls, learn_ways
from goldentool.learning.fields import learn_fields
from goldentool.learning.proposal import Approved, Disagreement, Proposal, Resolver, tally
from goldentool.learning.replies import learn_replies, wanders
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws, descend


def learn(
    ruleset: RulesetFile,
    approved: Mapping[str, Approved],
    resolve: Resolver,
    declared: Mapping[str, bool] | None = None,
) -> Proposal:
    """Every draw passes the proposal, unless its fixture is in `undecided`.

    The ruleset's rules reach all of its fixtures, so `approved` holds them all, with draws or without.
    `declared` says which tools only read, by their server's word.
    """
    book = Rulebook(ruleset, approved, resolve)
    for fixture_id, item in approved.items():
        _check_endings(book, fixture_id, item)
    chosen = {name: item for name, item in approved.items() if item.selected}
    has_calls = any(draw.outcome.tools for item in approved.values() for draw in item.comparable)
    agents = {
        name: item for name, item in chosen.items() if has_calls and item.fixture.expected.tools is not None
    }
    talkers = agents | {name: item for name, item in chosen.items() if wanders(item.comparable)}
    learn_calls(book, agents, declared or {})
    learn_arguments(book, agents)
    learn_fields(book, learn_replies(book, talkers, _output_samples(ruleset, approved)))
    learn_ways(book, agents)
    _keep_able_to_fail(book, ruleset, approved)
    shared, learned = book.changed(None), book.ruleset()
    own = {fixture_id: changed for fixture_id in approved if (changed := book.changed(fixture_id))}
    asked = {(decision.fixture, decision.place) for decision in book.undecided}
    for fixture_id, item in approved.items():
        item = item._replace(fixture=book.fixture(fixture_id))
        failing = _still_failing(learned, fixture_id, item)
        book.undecided += [decision for decision in failing if (fixture_id, decision.place) not in asked]
    return Proposal(shared, own, book.evidence, tuple(book.undecided))


def _check_endings(book: Rulebook, fixture_id: str, item: Approved) -> None:
    for draw in item.draws:
        if draw.outcome.error:
            raise GoldenError(f"a draw of {fixture_id} ended in an error and cannot be approved; draw again")
    failures = [item.fixture.expected.failure, *(draw.outcome.failure for draw in item.draws)]
    endings = tally(f"the failure {code}" if code else "an output" for code in failures)
    if len(endings) > 1:
        reason = f"{len(failures)} approved draws end in {len(endings)} ways, and a fixture expects one"
        book.ask(Disagreement(fixture_id, "output", "$", endings, reason))


def _output_samples(ruleset: RulesetFile, approved: Mapping[str, Approved]) -> Iterator[FieldDraws]:
    for fixture_id, item in approved.items():
        if item.fixture.expected.output is not UNSET:
            draws = tuple(draw for draw in item.comparable if draw.outcome.output is not UNSET)
            outputs = [draw.outcome.output for draw in draws]
            rules = claims(ruleset, item.fixture)
            plans = [Plan(rules, output) for output in outputs] if rules else []
            yield from descend(FieldDraws(fixture_id, draws, outputs), plans)


def _keep_able_to_fail(book: Rulebook, ruleset: RulesetFile, approved: Mapping[str, Approved]) -> None:
    def toothless() -> list[str]:
        learned = book.ruleset()
        return [
            fixture_id
            for fixture_id, item in approved.items()
            if not can_fail(learned, book.fixture(fixture_id)) and can_fail(ruleset, item.fixture)
        ]

    if not toothless():
        return
    for shared in book.take_ignores(None):
        for fixture_id, item in approved.items():
            outputs = (draw.outcome.output for draw in item.comparable if draw.outcome.output is not UNSET)
            is_there = any(find(shared.subject, output) for output in outputs)
            if is_there and shared.subject not in item.fixture.compare:
                book.add(fixture_id, "output", shared.subject, "ignore", shared.reason)
    for fixture_id in toothless():
        for own in book.take_ignores(fixture_id):
            reason = f"{own.reason}; ignoring it would leave nothing to fail"
            book.add(fixture_id, "output", own.subject, "shape", reason)


def _still_failing(ruleset: RulesetFile, fixture_id: str, item: Approved) -> Iterator[Disagreement]:
    """What no learned rule covers, such as a difference under a rule that the user wrote."""
    failing: dict[tuple[str, str], dict[int, Finding]] = {}
    draws = item.comparable[1:]
    for number, draw in enumerate(draws):
        for finding in changes(ruleset, item.fixture, draw.outcome, draw.input).findings:
            if finding.fails:
                failing.setdefault((finding.place, finding.path), {}).setdefault(number, finding)
    for by_draw in failing.values():
        first = next(iter(by_draw.values()))
        passing = [first.expected] * (1 + len(draws) - len(by_draw))
        values = tally([*passing, *(finding.actual for finding in by_draw.values())])
        share = f"{len(by_draw)} of {len(draws) + 1} approved draws"
        reason = f"{share} still fail {first.technique}: {first.message}"
        yield Disagreement(fixture_id, first.place, first.path, values, reason)
