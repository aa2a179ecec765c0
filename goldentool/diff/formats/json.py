"""A diff as JSON: one change a subject, with whole values."""

from goldentool.core.json_text import document
from goldentool.diff.changes import Diff
from goldentool.diff.formats.blocks import totals


def diff_json(diff: Diff) -> str:
    changes = sorted(diff.changes, key=lambda change: not change.weakened)
    return document(base=diff.base, head=diff.head, summary=totals(diff), changes=changes)
