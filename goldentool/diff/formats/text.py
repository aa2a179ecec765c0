"""A diff for a terminal."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.plain import Paint, one_line, safe
from goldentool.diff.changes import Diff, SubjectChange, Weakening
from goldentool.diff.formats.blocks import (
    Block,
    Item,
    as_words,
    change_blocks,
    clipped,
    headline,
    shown,
    weakened_blocks,
)

_MOST_NAMES = 12
_COLOURS = {"WEAKENED": "red", "deleted": "red", "erased": "red", "added": "green"}
_MARKS = {"removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}


def diff_text(diff: Diff, paint: Paint) -> str:
    sides = one_line(f"{diff.base} → {diff.head}")
    if not diff.changes:
        return f"{sides}: no differences"
    alarms, others = headline(diff)
    parts = [f"{sides}: " + "; ".join(filter(None, (alarms and paint(alarms, "red"), others)))]
    parts += [paint("UNREADABLE  ", "red") + one_line(problem) for problem in diff.problems]
    parts += ["\n".join(_block("WEAKENED", block, paint)) for block in weakened_blocks(diff)]
    parts += ["\n".join(_block(block.action, block, paint)) for block in change_blocks(diff)]
    if any(change.unexplained for change in diff.changes):
        parts.append('To give the missing rationale: goldentool justify -m "why this changed"')
    return "\n\n".join(parts)


def file_text(change: SubjectChange, paint: Paint) -> str:
    return "\n".join(_block(change.action, Block([change], list(change.differences)), paint))


def _block(label: str, block: Block, paint: Paint) -> Iterator[str]:
    names = ", ".join(block.names[:_MOST_NAMES])
    if len(block.changes) > _MOST_NAMES:
        names += f" and {len(block.changes) - _MOST_NAMES} more"
    title = one_line(f"{block.title}: {names}" if block.title else names)
    yield f"{paint(label.ljust(9), _COLOURS.get(label, 'cyan'))} {paint(title, 'bold')}"
    width = max((len(item.path) for item in block.items if len(item.path) <= 32), default=0)
    for item in block.items:
        yield "  " + (one_line(item.path).ljust(width) + "  " if item.path else "") + _values(item, paint)
    for rationale, author in block.reasons:
        words = safe(rationale).replace("\n", "\n       ")
        yield f"  {paint('why:', 'yellow')} {words} {paint('— ' + one_line(author), 'dim')}"
    if block.unexplained is not None:
        yield "  " + paint("!! NO RATIONALE" + one_line(block.unexplained), "red")


def _values(item: Item, paint: Paint) -> str:
    if isinstance(item, Weakening):
        return one_line(item.message)
    if item.note:
        return one_line(item.note)
    if pieces := as_words(item):
        words = (
            one_line(text)
            if state == "same"
            else paint(_MARKS[state][0].format(one_line(clipped(text, 2000))), _MARKS[state][1])
            for state, text in pieces
        )
        return f'"{"".join(words)}"'
    if item.old is UNSET:
        return paint("+ " + one_line(shown(item.new)), "green")
    if item.new is UNSET:
        return paint("- " + one_line(shown(item.old)), "red")
    return f"{paint(one_line(shown(item.old)), 'red')} → {paint(one_line(shown(item.new)), 'green')}"
