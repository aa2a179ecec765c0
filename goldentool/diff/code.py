"""Checks' code and effects' scripts, compared as text."""

import ast
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.diff.changes import FieldChange, SubjectChange, Weakening, action_between
from goldentool.diff.content import file_differences
from goldentool.store.pins import pinned_text
from goldentool.store.python_sources import statements
from goldentool.store.suite import Suite


def code_change(path: str, users: dict[str, set[str]], old: Suite, new: Suite) -> SubjectChange | None:
    """`users` has the file's keys, each with the checks that rest on it and are on both sides."""
    differences: list[FieldChange] = []
    shaken: set[str] = set()
    for key, checks in sorted(users.items()):
        was, now = pinned_text(old, key), pinned_text(new, key)
        before, after = (UNSET if text is None else text for text in (was, now))
        differences += file_differences(before, after, name=key.partition("::")[2]) if was != now else []
        if was != now and not (path.endswith(".py") and was and now and _only_adds(was, now)):
            shaken |= checks
    if not differences:
        return None
    action = action_between(*(pinned_text(suite, path) is not None for suite in (old, new)))
    weakened = list(_weakened(shaken))
    return SubjectChange(
        subject=path, kind="code", action=action, file=path, differences=differences, weakened=weakened
    )


def _weakened(checks: set[str]) -> Iterator[Weakening]:
    for check in sorted(checks):
        yield Weakening(
            "check_rewritten", f'check "{check}"', "rests on this code, and may pass what it failed"
        )


def _only_adds(was: bytes, now: bytes) -> bool:
    """Comments, layout, and plain functions that nothing which was there refers to."""
    old, new = statements(was), statements(now)
    if old is None or new is None:
        return False
    words = was.decode(errors="replace")

    def is_idle(node: ast.stmt) -> bool:
        if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.name.startswith("__"):
            return False
        return node.name not in words and not any(isinstance(part, ast.Call) for part in ast.walk(node.args))

    return list(map(ast.dump, old)) == [ast.dump(node) for node in new if not is_idle(node)]
