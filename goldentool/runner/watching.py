"""Waiting for saved files, and telling which fixtures they bear on."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from goldentool.core import layout
from goldentool.core.layout import Subject
from goldentool.runner.selection import Selection
from goldentool.store.project import Project

# These reach the project's Python modules only through a worker, which says what it has loaded.
_TRANSPARENT = ("python", "prompt")


def saves(project: Project) -> Iterator[list[str]]:
    """First nothing, once the watch has begun. Then the paths, from the root, of each burst of changes."""
    from watchfiles import watch

    root, busy = os.path.realpath(project.root), None
    for changes in watch(root, rust_timeout=200, yield_on_timeout=True, ignore_permission_denied=True):
        paths = sorted({os.path.relpath(path, root) for _, path in changes})
        paths = [path for path in paths if busy and _is_a_save(root, path, busy)]
        paths = _not_ignored(project, paths)
        if paths or not busy:
            started = time.time()
            yield paths
            busy = started, time.time()


def _not_ignored(project: Project, paths: list[str]) -> list[str]:
    repo, ignored = project.repo, set[str]()
    for start in range(0, len(paths), 500):
        asked = "-c", "core.quotePath=false", "check-ignore", "--", *repo.outer(paths[start : start + 500])
        ignored.update(repo.inner(os.fsdecode(repo.attempt(*asked).stdout).splitlines()))
    return [path for path in paths if path not in ignored]


def _is_a_save(root: str, path: str, busy: tuple[float, float]) -> bool:
    """A file that a target writes, such as its log, would start it again for ever."""
    if os.path.isdir(whole := os.path.join(root, path)):
        return False
    if path.startswith(layout.ROOT + "/"):
        role = layout.classify(path)
        return bool(role and role.subject and role.kind in layout.CONTENT)
    with suppress(OSError):
        return path.endswith(".py") or not busy[0] - 0.02 <= os.stat(whole).st_mtime <= busy[1]
    return False  # an editor's temporary file


def affected(
    groups: list[Selection], paths: list[str], imports: dict[str, set[str]], errored: set[str]
) -> list[Selection]:
    """A file that nothing is known to read may be read by any target. An error may hide an import."""
    chosen: set[Subject] = set()
    for path in paths:
        role = layout.classify(path)
        subject, is_known = role and role.subject, any(path in loaded for loaded in imports.values())
        for group in groups:
            target = group.suite.ruleset(group.ruleset).target
            if subject and subject.is_fixture:
                chosen.add(subject)
            elif subject and subject.ruleset:
                chosen.update(group.subjects if subject.ruleset == group.ruleset else ())
            elif (
                not is_known
                or path in imports.get(group.ruleset, ())
                or (target and target.kind.technique not in _TRANSPARENT)
            ):
                chosen.update(group.subjects)
            else:
                chosen.update(own for own in group.subjects if own.label in errored)
    narrowed = (group._replace(ids=[s.name for s in group.subjects if s in chosen]) for group in groups)
    return [group for group in narrowed if group.ids]
