"""`status`."""

import sys

from goldentool.cli import terminal
from goldentool.cli.options import TextOrJson
from goldentool.render.listings import status_text
from goldentool.render.reports.json import json_text
from goldentool.store.project import Project
from goldentool.workflows.status import project_status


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
