"""What the guard says of a suite, to someone who may stand in another."""

import re
import shlex
from collections.abc import Iterable

from goldentool.audit.notice import Notice
from goldentool.core import layout
from goldentool.store.project import Project
from goldentool.store.subfolders import is_suite_at

_MERGE = re.compile(r"git merge --no-commit \S+ && ")


def located(project: Project, notices: list[Notice]) -> list[Notice]:
    """Paths start at the repository's top, and a command goes to its suite first."""
    way, prefix = project.way_in() if notices else None, project.prefix

    def placed(notice: Notice) -> Notice:
        message, fix = notice.message, notice.fix
        if prefix:
            message = (
                prefix + message if message.startswith(layout.ROOT + "/") else f"{prefix[:-1]}: {message}"
            )
        if way and fix and fix.startswith(("goldentool ", "git merge ")):
            fix = f"(cd {shlex.quote(way)} && {fix})"
        return notice._replace(message=message, fix=fix, path=notice.path and prefix + notice.path)

    return list(map(placed, notices))


def merging_once(notices: list[Notice]) -> list[Notice]:
    """Several suites may need the same merge. It goes first, before a fix has staged anything."""
    first = next((notice.fix for notice in notices if _MERGE.search(notice.fix or "")), None)
    later = (n._replace(fix=n.fix and _MERGE.sub("", n.fix)) for n in notices if n.fix != first)
    return [*(notice for notice in notices if notice.fix == first), *later] if first else notices


def departure(project: Project, new: str, published: Iterable[str]) -> list[Notice] | None:
    """None while a subfolder is a suite. It cannot stop being one once its trail is permanent."""
    if not project.prefix or is_suite_at(project, project.prefix, new):
        return None
    had_it = next((commit for commit in published if is_suite_at(project, project.prefix, commit)), None)
    if had_it is None:
        return []
    place = (
        layout.CONFIG
        if project.at(new or project.repo.text("write-tree")).has(layout.CONFIG)
        else layout.ROOT
    )
    message = (
        f"{layout.ROOT}/ is no longer a suite, but its audit trail has reached the main branch and is "
        "permanent; to retire it, keep the folder and delete its fixtures with `goldentool rm`"
    )
    fix = f"git checkout {had_it[:12]} -- {shlex.quote(f':/{project.prefix}{place}')}"
    return [Notice("rejected", message, fix, path=layout.CONFIG)]
