"""`status`."""

from goldentool.cli import terminal
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.project.status import project_status, status_text
from goldentool.store.project import Project


def status(format: TextOrJson = "text") -> None:
    """Show the rulesets, the last batch, and what needs attention.

    \b
    Example:
      goldentool status
    """
    found = project_status(Project.open())
    text, notices = status_text(found, terminal.paint()), [notice.plain() for notice in found.notices]
    out_as(format, text, rulesets=found.rulesets, last_batch=found.last_batch, notices=notices)
