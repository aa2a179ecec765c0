"""Laying a conversation's approved steps beside a run's. It only shows a verdict, and reaches none."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.findings import Finding
from goldentool.core.fixture import Expect
from goldentool.core.outcome import Outcome, ToolCall, TurnTaken, paragraphs_of, user_turns
from goldentool.core.transcript import Mark, Transcript, TranscriptStep, TranscriptTurn
from goldentool.core.values import Json, equal, to_json

_Pair: TypeAlias = tuple[ToolCall | None, ToolCall | None]
_MOST_TO_ALIGN = 200  # paragraphs


class _Placed(NamedTuple):
    """One side. Each list has an item for each turn, and a last one for what has no known turn."""

    replies: list[Json]
    calls: list[list[ToolCall]]


def transcript_of(
    input: Json, expect: Expect, actual: Outcome | None = None, findings: Sequence[Finding] = ()
) -> Transcript | None:
    """None where the input has no turns. What `expect` says nothing of is not marked as differing."""
    users = user_turns(input)
    if not users:
        return None
    total, ran = len(users), _actual_side(actual or Outcome(), len(users))
    approved = _approved_side(expect, ran, total)
    if any(ran.calls[total]) and not approved.calls[total]:
        approved = approved._replace(calls=[*([] for _ in users), expect.tools or []])
    if ran.replies[total] is not UNSET:
        approved = approved._replace(replies=[*[UNSET] * total, expect.output])
    pairs = _paired_by_turn(approved.calls, ran.calls)
    failing = [finding for finding in findings if finding.fails]
    marks = _Marks(failing, actual is not None, isinstance(expect.output, str))
    turns = []
    for index in range(total + 1):
        number = index + 1 if index < total else None
        steps = [marks.call(pair, number, expect.tools is not None) for pair in pairs[index]]
        sides = approved.replies[index], ran.replies[index]
        if any(side is not UNSET for side in sides):
            steps.append(marks.reply(*sides, number, expect.output is not UNSET or bool(expect.failure)))
        turns.append(TranscriptTurn(number, steps, users[index] if number else UNSET))
    endings = expect.failure or UNSET, (actual and actual.failure) or UNSET
    if any(ending is not UNSET for ending in endings):
        index = len(actual.turns) - 1 if actual and actual.failure and actual.turns else total
        mark: Mark = "same" if actual is None or endings[0] == endings[1] else "fails"
        turns[index].steps.append(TranscriptStep("failure", mark, *endings))
    turns = turns if turns[-1].steps else turns[:-1]
    marked = (
        at for mark in ("fails", "differs") for at, t in enumerate(turns) for s in t.steps if s.mark == mark
    )
    return Transcript(turns, next(marked, None), actual is not None)


def _real(calls: list[ToolCall] | None) -> list[ToolCall]:
    return [call for call in calls or () if not call.is_output]


def _unplaced(output: Json, calls: list[ToolCall], total: int) -> _Placed:
    """With as much in its turn as is evident."""
    replies = [*[UNSET] * total, output]
    if isinstance(output, list) and len(output) == total:
        replies = [*output, UNSET]
    elif total == 1:
        replies.reverse()
    return _Placed(replies, [calls, []] if total == 1 else [*([] for _ in range(total)), calls])


def _actual_side(outcome: Outcome, total: int) -> _Placed:
    if not outcome.turns:
        return _unplaced(outcome.output, _real(outcome.tools), total)
    turns = outcome.by_turn()[:total]
    turns += [Outcome()] * (total + 1 - len(turns))
    return _Placed([turn.output for turn in turns], [_real(turn.tools) for turn in turns])


def _approved_side(expect: Expect, ran: _Placed, total: int) -> _Placed:
    made = [call for calls in ran.calls for call in calls]
    way = max(expect.ways, key=lambda way: _matcher(way, made).ratio()) if made else expect.ways[0]
    replies, calls = _unplaced(expect.output, way, total)
    layout = expect.per_turn
    if layout and way is expect.tools and _adds_up(layout.calls, total, len(way)):
        calls = [*(way[start:end] for start, end in _spans(layout.calls)), []]
    if isinstance(text := replies[total], str):
        paragraphs = paragraphs_of(text)
        sizes = layout.paragraphs if layout else []
        if not _adds_up(sizes, total, len(paragraphs)):
            sizes = [1] * total if len(paragraphs) == total else _likeliest(paragraphs, ran.replies[:total])
        if sizes:
            replies = [*("\n\n".join(paragraphs[start:end]) for start, end in _spans(sizes)), UNSET]
    return _Placed(replies, calls)


def _adds_up(sizes: list[int], turns: int, items: int) -> bool:
    """An edit by hand may have left `per_turn` behind."""
    return len(sizes) == turns and sum(sizes) == items


def _spans(sizes: list[int]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate(sizes, initial=0))


def _likeliest(paragraphs: list[str], replies: list[Json]) -> list[int]:
    """How many paragraphs to give each turn, so that they share the most words with the run's replies."""
    if any(reply is UNSET for reply in replies) or len(paragraphs) > _MOST_TO_ALIGN:
        return []
    texts = [TurnTaken(reply).said for reply in replies]
    words = [set(re.findall(r"\w+", paragraph.lower())) for paragraph in paragraphs]
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for text in texts:
        said, further = set(re.findall(r"\w+", text.lower())), dict[int, tuple[float, list[int]]]()
        shares = list(accumulate((len(own & said) / (len(own) or 1) for own in words), initial=0.0))
        for start, (score, sizes) in best.items():
            for end in range(start, len(paragraphs) + 1):
                # A turn that has a reply now most likely had one before.
                total = score + shares[end] - shares[start] + ((end > start) == bool(text))
                if end not in further or total > further[end][0]:
                    further[end] = total, [*sizes, end - start]
        best = further
    return best[len(paragraphs)][1]


def _matcher(old: list[ToolCall], new: list[ToolCall], with_args: bool = True) -> "SequenceMatcher[str]":
    a, b = ([call.name + to_json(call.args) * with_args for call in calls] for calls in (old, new))
    return SequenceMatcher(None, a, b, autojunk=False)


def _paired(old: list[ToolCall], new: list[ToolCall], with_args: bool = True) -> Iterator[_Pair]:
    """Equal calls first, and between them those of one name."""
    for tag, a, b, c, d in _matcher(old, new, with_args).get_opcodes():
        if tag == "equal":
            yield from zip(old[a:b], new[c:d], strict=True)
        elif with_args:
            yield from _paired(old[a:b], new[c:d], False)
        else:
            yield from ((call, None) for call in old[a:b])
            yield from ((None, call) for call in new[c:d])


def _paired_by_turn(approved: list[list[ToolCall]], actual: list[list[ToolCall]]) -> list[list[_Pair]]:
    """An approved call of no known turn goes where its match is, or else with the call before it."""
    homes = [index for index, calls in enumerate(actual) for _ in calls]
    if not (approved[-1] and homes):
        return [list(_paired(old, new)) for old, new in zip(approved, actual, strict=True)]
    pairs: list[list[_Pair]] = [[] for _ in actual]
    home, later = homes[0], iter(homes)
    for pair in _paired(approved[-1], [call for calls in actual for call in calls]):
        home = next(later) if pair[1] else home
        pairs[home].append(pair)
    return pairs


class _Marks(NamedTuple):
    """A step fails if a finding is about it. A finding about the whole is put down to what differs."""

    findings: list[Finding]
    has_actual: bool
    is_joined: bool

    def _mark(self, differs: bool, about: Iterator[Finding], number: int | None, is_named: bool) -> Mark:
        for finding in about:
            turn = (finding.figures or {}).get("turn")
            is_pointed_at = is_named and finding.kind == "violation" and finding.tool is not None
            if turn == number if turn else differs or is_pointed_at:
                return "fails"
        return "differs" if differs else "same"

    def call(self, pair: _Pair, number: int | None, is_approved: bool) -> TranscriptStep:
        old, new = pair
        is_same = old is not None and new is not None and equal(old.args, new.args)
        if old and new and is_same and UNSET not in (old.result, new.result):
            is_same = equal([old.result, old.error], [new.result, new.error])
        name = next(call.name for call in pair if call)
        about = (f for f in self.findings if f.place == "tools" and f.tool in (name, None))
        mark = self._mark(self.has_actual and is_approved and not is_same, about, number, new is not None)
        sides = ({"name": c.name, "args": c.args} | c.plain() if c else UNSET for c in pair)
        return TranscriptStep("call", mark, *sides)

    def reply(self, old: Json, new: Json, number: int | None, is_approved: bool) -> TranscriptStep:
        def is_about(finding: Finding) -> bool:
            item = re.match(r"\$\[(\d+)\]", finding.path)
            is_another = (
                item and number and not (finding.figures or {}).get("turn") and int(item[1]) != number - 1
            )
            return finding.place == "output" and not is_another

        is_same = equal(old, new) or (old is None and new is UNSET)
        if self.is_joined and isinstance(old, str):
            is_same = paragraphs_of(old) == paragraphs_of(TurnTaken(new).said)
        about = filter(is_about, self.findings)
        mark = self._mark(self.has_actual and is_approved and not is_same, about, number, False)
        step = TranscriptStep("reply", mark, old, new)
        return replace(step, approved=new) if is_same and new is not UNSET else step
