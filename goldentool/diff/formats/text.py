"""A diff for a terminal."""

from collections.abc import Iterator

from goldentool.core import layout
from goldentool.core.plain import Paint, indented, one_line, some_of
from goldentool.core.words import change_text
from goldentool.diff.changes import Diff, SubjectChange
from goldentool.diff.formats.blocks import WEAKENED, Block, blocks_of, headline

_MOST_NAMES = 12
_COLOURS = {WEAKENED: "red", "deleted": "red", "erased": "red", "added": "green"}


def diff_text(diff: Diff, paint: Paint) -> str:
    sides = one_line(f"{diff.base} → {diff.head}")
    if not diff.changes:
        return f"{sides}: no differences"
    alarms, others = headline(diff)
    parts = [f"{sides}: " + "; ".join(filter(None, (alarms and paint(alarms, "red"), others)))]
    parts += [paint("UNREADABLE  ", "red") + one_line(problem) for problem in diff.problems]
    parts += ["\n".join(_block(block, paint)) for block in blocks_of(diff)]
    files = (f"./{change.file}" for change in diff.changes if change.unexplained)
    if suites := sorted({file.partition(f"/{layout.ROOT}/")[0].removeprefix("./") for file in files}):
        where = "" if suites == ["."] else one_line(f", in {' and in '.join(suites)}")
        parts.append(f'To give the missing rationale{where}: goldentool justify -m "why this changed"')
    return "\n\n".join(parts)


def file_text(change: SubjectChange, paint: Paint) -> str:
    return "\n".join(_block(Block(change.action, [change], change.differences), paint))


def _block(block: Block, paint: Paint) -> Iterator[str]:
    label, names = block.label, some_of(block.names, _MOST_NAMES)
    title = one_line(f"{block.title}: {names}" if block.title else names)
    yield f"{paint(label.ljust(9), _COLOURS.get(label, 'cyan'))} {paint(title, 'bold')}"
    width = max((len(item.path) for item in block.items if len(item.path) <= 32), default=0)
    for item in block.items:
        values = one_line(item.note) if item.note else change_text(item.old, item.new, paint)
        yield "  " + (one_line(item.path).ljust(width) + "  " if item.path else "") + values
    for rationale, author in block.reasons:
        yield f"  {paint('why:', 'yellow')} {indented(rationale, 7)} {paint('— ' + one_line(author), 'dim')}"
    if block.unexplained is not None:
        yield "  " + paint("!! NO RATIONALE" + one_line(block.unexplained), "red")
