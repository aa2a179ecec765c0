"""A transcript as the page's script gets it."""

from msgspec import UNSET, Struct

from goldentool.compare.transcript_text import is_two_sided, parting_words, side_words
from goldentool.core.plain import clipped
from goldentool.core.transcript import Transcript, TranscriptStep
from goldentool.core.values import Json, as_text

_LONGEST = 5000


class PageStep(Struct, frozen=True, omit_defaults=True):
    """It has `shared`, or else the two sides."""

    kind: str
    mark: str
    shared: str | None = None
    approved: str | None = None
    actual: str | None = None


class PageTranscript(Struct, frozen=True):
    title: str
    rows: list[PageStep]


def _row(step: TranscriptStep) -> PageStep:
    def words(side: Json) -> str:
        return clipped(side_words(step.kind, side), _LONGEST)

    if is_two_sided(step):
        return PageStep(step.kind, step.mark, None, words(step.approved), words(step.actual))
    return PageStep(step.kind, step.mark, words(step.approved if step.actual is UNSET else step.actual))


def page_transcript(transcript: Transcript) -> PageTranscript:
    rows = []
    for turn in transcript.turns:
        said = clipped(as_text(turn.user), _LONGEST) if turn.number else "in no known turn"
        rows += [PageStep(f"{turn.number} user" if turn.number else "", "same", said), *map(_row, turn.steps)]
    return PageTranscript(parting_words(transcript), rows)
