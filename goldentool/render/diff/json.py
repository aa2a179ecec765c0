"""A diff as JSON: one change a subject, with whole values."""

from goldentool.render.diff.blocks import totals
from goldentool.render.reports.json import json_text
from goldentool.workflows.diff.changes import Diff


def diff_json(diff: Diff) -> str:
    changes = sorted(diff.changes, key=lambda change: not change.weakened)
    return json_text(
        {"format": 1, "base": diff.base, "head": diff.head, "summary": totals(diff), "changes": changes}
    )
