"""The words for two batches compared."""

from goldentool.core.plain import Paint, count, one_line
from goldentool.reports.comparison import BatchComparison, ComparedBatch, FixtureStanding, Move, Movement
from goldentool.reports.formats.scores import scores_text
from goldentool.reports.formats.verdicts import STATUSES
from goldentool.runner.text import summary_text

TITLES: dict[Movement, str] = {
    "newly_failing": "newly failing",
    "newly_passing": "newly passing",
    "still_failing": "still failing",
    "changed": "otherwise changed",
    "added": "not run before",
    "not_run": "not run now",
}


def _standing_text(standing: FixtureStanding | None) -> str:
    if standing is None:
        return "not run"
    draws = f" ({round(standing.pass_rate * standing.runs)} of {standing.runs})" if standing.runs > 1 else ""
    return STATUSES[standing.status] + draws


def move_text(move: Move) -> str:
    return f"{_standing_text(move.before)} → {_standing_text(move.after)}"


def models_text(models: dict[str, int]) -> str:
    return ", ".join(f"{model} ({count(runs, 'run')})" for model, runs in models.items())


def side_text(side: ComparedBatch) -> str:
    return summary_text(side.summary) + (" (interrupted)" if side.interrupted else "")


def comparison_text(comparison: BatchComparison, paint: Paint) -> str:
    lines = []
    for name, side in (("before", comparison.before), ("after", comparison.after)):
        served = f"; served by {one_line(models_text(side.models))}" if side.models else ""
        lines.append(f"{name:6}  {side.batch}  {side_text(side)}{served}")
    if comparison.scoreboard:
        lines += ["", scores_text(comparison.scoreboard, paint, with_fixtures=False), ""]
    for movement, moves in comparison.groups().items():
        lines += [paint(f"{len(moves)} {TITLES[movement]}", "bold")] if moves else []
        lines += [f"  {one_line(move.fixture)}  {move_text(move)}" for move in moves]
    return "\n".join(lines if comparison.moves else [*lines, "No verdict changed."])
