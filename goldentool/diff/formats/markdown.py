"""A diff as one comment on a pull request."""

from itertools import groupby

from msgspec import UNSET

from goldentool.core.markdown import COMMENT_LIMIT, code, text
from goldentool.core.plain import clipped, count, some_of
from goldentool.core.words import Piece, as_words
from goldentool.diff.changes import Diff, FieldChange
from goldentool.diff.formats.blocks import WEAKENED, Block, blocks_of, headline, shown

# Counted in bytes, which no way of counting characters exceeds. The rest is for the closing note,
# and for the marker by which CI finds its comment.
_ROOM = COMMENT_LIMIT - 1_000
_MOST_NAMES, _MOST_ITEMS, _MOST_REASONS, _MOST_PIECES, _MOST_PROBLEMS = 10, 25, 5, 40, 5


def diff_markdown(diff: Diff) -> str:
    sides = f"{code(clipped(diff.base, 200))} → {code(clipped(diff.head, 200))}"
    if not diff.changes:
        return f"## Golden fixtures: no differences\n\n{sides}"
    alarms, others = headline(diff)
    parts = [f"## Golden fixtures: {alarms or others}", f"{others} · {sides}" if alarms and others else sides]
    if problems := diff.problems:
        lines = [text(clipped(problem, 400)) for problem in problems[:_MOST_PROBLEMS]]
        parts += ["### ⛔ Unreadable, so this diff is incomplete", _bullets(lines, len(problems))]
    room = _ROOM - sum(len(part.encode()) + 2 for part in parts) - 100
    omitted: list[Block] = []
    for is_weakened, group in groupby(blocks_of(diff), lambda block: block.label == WEAKENED):
        parts.append("### ⚠️ Weakened" if is_weakened else "### Changes")
        blocks, previous = list(group), None
        for index, block in enumerate(blocks):
            options = (_block(block, previous, most) for most in (_MOST_ITEMS, 3, 0))
            part = next((option for option in options if len(option.encode()) + 2 <= room), None)
            if part is None:
                omitted += blocks[index:]
                break
            parts.append(part)
            room -= len(part.encode()) + 2
            previous = block
    return "\n\n".join([*parts, _left_out(omitted)] if omitted else parts)


def _left_out(blocks: list[Block]) -> str:
    changes = {change.subject: change for block in blocks for change in block.changes}.values()
    weakened = {c.subject for b in blocks if b.label == WEAKENED for c in b.changes}
    return (
        f"**Left out to fit one comment: details of {count(len(changes), 'change')}**, with {len(weakened)} "
        f"weakened and {sum(change.unexplained for change in changes)} without a rationale. "
        "`goldentool diff` prints all of it, and `--only SELECTOR` a part."
    )


def _bullets(lines: list[str], total: int) -> str:
    more = [f"*and {total - len(lines)} more, left out*"] if total > len(lines) else []
    return "\n".join(f"- {line}" for line in lines + more)


def _block(block: Block, previous: Block | None, most: int) -> str:
    names = some_of([code(clipped(name, 300)) for name in block.names], _MOST_NAMES)
    label = f"{block.title} {'' if block.label == WEAKENED else block.label}".strip().capitalize()
    parts = [f"**{label}:** {names}" if label else names]
    parts.append(_bullets([_item(item) for item in block.items[:most]], len(block.items)))
    reasons = block.reasons
    if reasons and previous and reasons == previous.reasons:
        why = ["**Why:** as above"]
    else:
        why = [
            f"**Why:** {text(clipped(rationale, 800))} — {text(_without_address(clipped(author, 300)))}"
            for rationale, author in reasons[:_MOST_REASONS]
        ]
        why += [f"*and {len(reasons) - len(why)} more rationales, left out*"] * (len(reasons) > len(why))
    if block.unexplained is not None:
        why.append(f"🚨 **NO RATIONALE**{' ' * block.unexplained.startswith(' ')}{text(block.unexplained)}")
    parts.append("\n>\n".join(f"> {line}" for line in why))
    return "\n\n".join(filter(None, parts))


def _without_address(author: str) -> str:
    name, _, rest = author.partition(" <")
    return name + rest.partition(">")[2]


def _item(item: FieldChange) -> str:
    path = code(clipped(item.path, 300)) + " " if item.path else ""
    if item.note:
        return path + text(clipped(item.note, 600))
    if pieces := as_words(item.old, item.new):
        more = f" *and {len(pieces) - _MOST_PIECES} more parts, left out*" * (len(pieces) > _MOST_PIECES)
        return f"{path}“{''.join(map(_piece, pieces[:_MOST_PIECES]))}”{more}"
    if item.old is UNSET:
        return f"{path}added {code(shown(item.new))}"
    if item.new is UNSET:
        return f"{path}removed {code(shown(item.old))}"
    return f"{path}{code(shown(item.old))} → {code(shown(item.new))}"


def _piece(piece: Piece) -> str:
    words = clipped(piece.text, 600).replace("\n", "↵ ")
    if words.isspace():
        inner = " " if piece.state == "same" else "␣" * len(words)
    else:
        inner = " " * words[0].isspace() + text(words) + " " * words[-1].isspace()
    tag = "del" if piece.state == "removed" else "ins"
    return inner if piece.state == "same" else f"<{tag}>{inner}</{tag}>"
