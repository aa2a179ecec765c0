"""What the guard has to say."""

from typing import Literal, NamedTuple, TypeAlias

from goldentool.core.audit import Edit

Level: TypeAlias = Literal["rejected", "unable", "warning", "note"]


class Notice(NamedTuple):
    """`unable` is neither a pass nor a rejection."""

    level: Level
    message: str
    fix: str | None = None
    edits: tuple[tuple[str, Edit | None], ...] = ()
    path: str | None = None

    def plain(self) -> dict[str, str | None]:
        return {"level": self.level, "message": self.message, "path": self.path, "fix": self.fix}


class Remedy(NamedTuple):
    """How to call `justify` where a guard runs. With `named`, it is given the subjects that are at fault."""

    base: str | None = None
    staged: bool = False
    named: bool = False
    merges_first: bool = False


def with_fix(message: str, fix: str | None) -> str:
    return f"{message}\nfix: {fix}" if fix else message


def exit_code(notices: list[Notice]) -> int:
    levels = {notice.level for notice in notices}
    return 1 if "rejected" in levels else 2 if "unable" in levels else 0
