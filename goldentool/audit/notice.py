"""What the guard has to say."""

from typing import Literal, NamedTuple

from goldentool.core.audit import Edit


class Notice(NamedTuple):
    """`unable` is neither a pass nor a rejection."""

    level: Literal["rejected", "unable", "warning", "note"]
    message: str
    fix: str | None = None
    edits: tuple[tuple[str, Edit | None], ...] = ()
    path: str | None = None

    def plain(self) -> dict[str, str | None]:
        return {"level": self.level, "message": self.message, "path": self.path, "fix": self.fix}


def exit_code(notices: list[Notice]) -> int:
    levels = {notice.level for notice in notices}
    return 1 if "rejected" in levels else 2 if "unable" in levels else 0
