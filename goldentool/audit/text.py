"""The guard's notices, for a terminal."""

import re
from collections import defaultdict

from msgspec import UNSET

from goldentool.audit.notice import Notice
from goldentool.core.plain import Paint, indented, one_line
from goldentool.core.values import Json, brief

_COLOURS = {"rejected": "red", "unable": "red", "warning": "yellow", "note": "dim"}
_OUR_COMMAND = re.compile(r"(?:^|(?<=&& )|(?<=: ))goldentool(?= )")
_MOST = 40
_MOST_EDITS = 12


def shown(value: Json) -> str:
    return "(absent)" if value is UNSET else one_line(brief(value, 80))


def notices_text(notices: list[Notice], paint: Paint, program: str = "goldentool") -> str:
    """Notices with the same remedy stand together above it. `program` is how to start goldentool here."""
    groups: defaultdict[tuple[str, str | None], list[Notice]] = defaultdict(list)
    for notice in sorted(notices, key=lambda notice: list(_COLOURS).index(notice.level)):
        groups[notice.level, notice.fix].append(notice)
    lines = []
    for (level, fix), group in groups.items():
        for notice in group[:_MOST]:
            lines.append(paint(level.ljust(10), _COLOURS[level]) + indented(notice.message, 10))
            for name, edit in notice.edits[:_MOST_EDITS]:
                values = f"  {shown(edit.old)} → {shown(edit.new)}" if edit else ""
                lines.append(f"{'':12}{one_line(name)}{values}")
            if len(notice.edits) > _MOST_EDITS:
                lines.append(f"{'':12}and {len(notice.edits) - _MOST_EDITS} more")
        if len(group) > _MOST:
            lines.append(f"{'':10}and {len(group) - _MOST} more")
        if fix:
            command = _OUR_COMMAND.sub(lambda _: program, fix)
            lines.append(f"{'':10}fix: {one_line(command)}")
    return "\n".join(lines)
