"""Telling a branch that patches an earlier version from one that is on its way into its base."""

from contextlib import suppress

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.store.suite import Suite


def release_line(head: Suite, base: Suite, conflicts: list[str]) -> str | None:
    """The patch that `head` holds. Its number conflicts, so the branch cannot be merged as it is."""
    for path, role in layout.roles_of(conflicts).items():
        if path == layout.ruleset_file(role.ruleset):
            with suppress(GoldenError):
                ours, theirs = (suite.ruleset(role.ruleset).number for suite in (head, base))
                if ours.patch and ours.version < theirs.version:
                    return f"{role.ruleset} v{ours}"
    return None
