"""Fitting a rejection's words and its fix to what happened."""

import shlex
from contextlib import suppress

from goldentool.audit.mending import Mending, Settlement
from goldentool.audit.notice import Notice, Remedy
from goldentool.audit.rule import JUSTIFY, at_fault
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.git.snapshot import Overlay
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.suite import Suite


def _command(remedy: Remedy, needs_reason: bool, subjects: list[Subject]) -> str:
    program, flag, reason = JUSTIFY.partition(" -m")
    words = [subject.label for subject in subjects] if remedy.named else []
    words += ["--base", remedy.base] if remedy.base else []
    merge = f"git merge --no-commit {_word(remedy.base)} && " if remedy.base and remedy.merges_first else ""
    command = " ".join([program, *map(_word, words)]) + (flag + reason if needs_reason else "")
    return merge + command + (" --staged" if remedy.staged else "")


def _word(text: str) -> str:
    """HEAD~1 needs no quotes."""
    return text if shlex.quote(plain := text[0] + text[1:].replace("~", "")) == plain else shlex.quote(text)


def remedied(
    project: Project,
    notices: list[Notice],
    now: Suite,
    remedy: Remedy,
    span: tuple[str | None, str] | None = None,
) -> list[Notice]:
    """`span` is the base and the head of a committed change. Those that need no reason come first."""
    ours = [notice for notice in notices if notice.fix == JUSTIFY]
    subjects = sorted(set(filter(None, map(at_fault, ours))))
    settled: dict[Subject | None, Settlement | None] = {None: Settlement()}
    with suppress(GoldenError):  # A fix with a reason serves in every case.
        base, head = span or (None, project.repo.commit("HEAD"))
        if base or not span:
            mending = Mending(project, now, head, base)
            whole = Ledger(
                Suite(Overlay(now.snapshot, mending.restored(lambda subject: subject in subjects)))
            )
            settled.update(mending.settlements(subjects, whole).items())
    # A merge can be made only once, so its fix is one command.
    all_need_one = remedy.merges_first and not all(map(settled.get, subjects))

    def fitted(notice: Notice) -> Notice:
        found = settled.get(at_fault(notice))
        fix = _command(remedy, all_need_one or found is None, subjects)
        if not (found and found.half):
            return notice._replace(fix=fix)
        if remedy.named and not found.half.stash and all(found.half.files.values()):
            fix = f"{fix}, and commit without naming paths"
        elif found.half.stash and found.half.waits and not remedy.staged:
            fix = f"git stash pop {found.half.stash}"
        return notice._replace(message=f"{notice.path} {found.half.cause}", fix=fix)

    ours.sort(key=lambda notice: settled.get(at_fault(notice)) is None)
    return [*map(fitted, ours), *(notice for notice in notices if notice.fix != JUSTIFY)]
