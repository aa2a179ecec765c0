"""`import --format promptfoo`."""

from goldentool.authoring.promptfoo.importing import convert_config, write_fixtures
from goldentool.authoring.promptfoo.text import omissions_text, tally_text
from goldentool.cli import terminal, writing
from goldentool.core.errors import BadFile
from goldentool.store.project import Project
from goldentool.store.suite import RulesetFolder


def import_promptfoo(project: Project, ruleset: str, file: str, rationale: str) -> None:
    suite = project.work_tree()
    suite.ruleset(ruleset)
    converted = convert_config(project, file, RulesetFolder(suite, ruleset))
    if not converted.fixtures:
        terminal.out(omissions_text(converted))
        raise BadFile(file, "none of its tests could be imported, and nothing was written")
    writing.report_written(write_fixtures(project, ruleset, converted, rationale))
    terminal.out(omissions_text(converted))
    terminal.out(tally_text(converted))
