"""`list`, `show` and `log`."""

from goldentool.cli import terminal
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.cli.options import OneSelector, Selectors
from goldentool.project import browse
from goldentool.project.text import fixtures_text, log_text, shown_text
from goldentool.store.project import Project


def list_(selectors: Selectors = None, format: TextOrJson = "text") -> None:
    """List fixtures.

    \b
    Examples:
      goldentool list
      goldentool list triage@v1 --format json
    """
    listed = browse.list_fixtures(Project.open(), selectors or [])
    out_as(format, fixtures_text(listed), fixtures=listed)
    if not listed:
        terminal.say("There are no fixtures yet.")


def show(selector: OneSelector, format: TextOrJson = "text") -> None:
    """Show a fixture with its documents and recorded calls, or a ruleset.

    \b
    Examples:
      goldentool show triage/double-charge
      goldentool show triage@active/double-charge
    """
    shown = browse.show(Project.open(), selector, open_vault=format == "text")
    out_as(format, shown_text(shown), shown=shown)


def log(selectors: Selectors = None, format: TextOrJson = "text") -> None:
    """Show the audit trail, newest first, through renames and deletions.

    \b
    Examples:
      goldentool log triage/double-charge
      goldentool log golden/goldentool.yaml
    """
    entries = browse.audit_trail(Project.open(), selectors or [])
    out_as(format, log_text(entries, terminal.paint()), entries=entries)
