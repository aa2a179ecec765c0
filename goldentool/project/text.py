"""Fixtures, audit entries and the project's status, for a terminal."""

from typing import TYPE_CHECKING

from goldentool.audit.text import notices_text
from goldentool.core.audit import Entry
from goldentool.core.plain import Paint, count, indented, one_line, safe, table
from goldentool.project.browse import ListedFixture, Shown
from goldentool.runner.text import summary_text

if TYPE_CHECKING:
    from goldentool.project.status import ProjectStatus


def fixtures_text(listed: list[ListedFixture]) -> str:
    return table(
        [
            (item.fixture, item.expects, ", ".join([*item.notes, *(f"#{tag}" for tag in item.tags)]))
            for item in listed
        ]
    )


def shown_text(shown: list[Shown]) -> str:
    """Each file as it is, with what is attached to it in comments."""
    blocks = []
    for item in shown:
        remarks = [f"# {one_line(remark)}" for remark in item.remarks]
        blocks.append("\n".join([f"# {one_line(item.path)}", safe(item.text.rstrip("\n")), *remarks]))
    return "\n---\n".join(blocks)


def log_text(entries: list[Entry], paint: Paint) -> str:
    blocks = []
    for entry in entries:
        moved = (
            f" from {entry.renamed_from}"
            if entry.renamed_from
            else f" to {entry.renamed_to}"
            if entry.renamed_to
            else ""
        )
        version = f"  v{entry.version}" if entry.version else ""
        what = one_line(f"{entry.action} {entry.subject}{moved}")
        lines = [
            f"{paint(one_line(entry.time), 'yellow')}  {what}{version}",
            f"  by {one_line(entry.author)}",
            f"  why: {indented(entry.rationale, 7)}",
        ]
        if entry.changed and entry.action not in ("create", "delete", "adopt"):
            lines.append(f"  changed: {one_line(', '.join(entry.changed))}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def status_text(status: "ProjectStatus", paint: Paint) -> str:
    rows: list[tuple[str, ...]] = [
        (r.name, f"v{r.version} {r.state}", count(r.fixtures, "fixture"), r.target) for r in status.rulesets
    ]
    blocks = [table(rows) or "There are no rulesets yet; make one with: goldentool new RULESET"]
    if status.last_batch:
        blocks.append(f"Last batch: {summary_text(status.last_batch)}.")
    blocks.append(notices_text(status.notices, paint) or "Every change has its rationale.")
    return "\n\n".join(blocks)
