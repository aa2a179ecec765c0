"""`list`, `show` and `log`."""

import sys

from goldentool.cli import terminal
from goldentool.cli.options import OneSelector, Selectors, TextOrJson
from goldentool.core.json_text import json_text
from goldentool.project import browse
from goldentool.project import text as listings
from goldentool.store.project import Project


def list_(selectors: Selectors = None, format: TextOrJson = "text") -> None:
    """List fixtures.

    \b
    Examples:
      goldentool list
      goldentool list triage@v1 --format json
    """
    listed = browse.list_fixtures(Project.open(), selectors or [])
    terminal.out(
        json_text({"format": 1, "fixtures": listed}) if format == "json" else listings.fixtures_text(listed)
    )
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
    terminal.out(json_text({"format": 1, "shown": shown}) if format == "json" else listings.shown_text(shown))


def log(selectors: Selectors = None, format: TextOrJson = "text") -> None:
    """Show the audit trail, newest first, through renames and deletions.

    \b
    Examples:
      goldentool log triage/double-charge
      goldentool log golden/goldentool.yaml
    """
    entries = browse.audit_trail(Project.open(), selectors or [])
    text = (
        json_text({"format": 1, "entries": entries})
        if format == "json"
        else listings.log_text(entries, terminal.paint_for(sys.stdout))
    )
    terminal.out(text)
