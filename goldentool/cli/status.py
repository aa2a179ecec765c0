"""`status`."""

import sys

from goldentool.cli import terminal
from goldentool.cli.options import TextOrJson
from goldentool.core.json_text import json_text
from goldentool.project.status import project_status
from goldentool.project.text import status_text
from goldentool.store.project import Project


def status(format: TextOrJson = "text") -> None:
    """Show the rulesets, the last batch, and what needs attention.

    \b
    Example:
      goldentool status
    """
    found = project_status(Project.open())
    if format == "json":
        notices = [
            {"level": n.level, "message": n.message, "path": n.path, "fix": n.fix} for n in found.notices
        ]
        terminal.out(
            json_text(
                {"format": 1, "rulesets": found.rulesets, "last_batch": found.last_batch, "notices": notices}
            )
        )
    else:
        terminal.out(status_text(found, terminal.paint_for(sys.stdout)))
