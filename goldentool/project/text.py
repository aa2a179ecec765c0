"""Fixtures and audit entries, for a terminal."""

from goldentool.compare.transcript_text import transcript_lines
from goldentool.core.audit import Entry
from goldentool.core.layout import VersionNumber
from goldentool.core.plain import Paint, indented, one_line, safe, table
from goldentool.project.browse import ListedFixture, Shown


def fixtures_text(listed: list[ListedFixture]) -> str:
    return table([(f.fixture, f.expects, ", ".join([*f.notes, *(f"#{t}" for t in f.tags)])) for f in listed])


def shown_text(shown: list[Shown]) -> str:
    """Each file as it is, with what is attached to it in comments."""
    blocks = []
    for item in shown:
        remarks = [f"# {one_line(remark)}" for remark in item.remarks]
        talk = ["", *transcript_lines(item.transcript, Paint())] if item.transcript else []
        remarks += [f"# {line}".rstrip() for line in talk]
        blocks.append("\n".join([f"# {one_line(item.path)}", safe(item.text.rstrip("\n")), *remarks]))
    return "\n---\n".join(blocks)


def log_text(entries: list[Entry], paint: Paint) -> str:
    blocks = []
    for entry in entries:
        destination = f" to {entry.renamed_to}" if entry.renamed_to else ""
        moved = f" from {entry.renamed_from}" if entry.renamed_from else destination
        version = f"  v{VersionNumber(entry.version, entry.patch)}" if entry.version else ""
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
