"""`calibrate`."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option

from goldentool.calibration.request import CalibrationRequest, JudgeLimits
from goldentool.calibration.text import calibration_text
from goldentool.cli import terminal, writing
from goldentool.cli.options import Jobs, MaxCalls, Message, RulesetName
from goldentool.cli.progress import say_usage
from goldentool.core.errors import GoldenError
from goldentool.store.project import Project

_PAIRS = "JSON Lines, a JSON array or CSV of approved, actual, acceptable (or a, b, same_meaning)."


def calibrate(
    ruleset: RulesetName,
    pairs: Annotated[str, Argument(metavar="PAIRS", help=_PAIRS)],
    meaning: Annotated[
        str | None, Option(metavar="PATH", help="Choose the threshold of the `meaning` rule at this path.")
    ] = None,
    similar: Annotated[
        str | None, Option(metavar="NAME", help="Choose the threshold of {similar: NAME}.")
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="NAME", help="Measure this judge, and fail if it has drifted.")
    ] = None,
    model: Annotated[
        str | None, Option(help="The model. It is written to the rule, or to NAME's file.")
    ] = None,
    endpoint: Annotated[
        str | None, Option(help="Its endpoint in goldentool.yaml. Without one, embeddings are local.")
    ] = None,
    max_false_alarms: Annotated[
        float | None, Option(min=0, max=1, metavar="RATE", help="Fail a judge above this rate, such as 0.1.")
    ] = None,
    max_misses: Annotated[
        float | None, Option(min=0, max=1, metavar="RATE", help="The same, for regressions that it passes.")
    ] = None,
    max_errors: Annotated[
        int, Option(min=0, metavar="N", help="How many pairs a judge may leave without a verdict.")
    ] = 0,
    reset: Annotated[bool, Option("--reset", help="Replace the judge's baseline.")] = False,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    message: Message = None,
) -> None:
    """Measure a `meaning` rule, an embedding model or a judge on pairs with known verdicts.

    \b
    Examples:
      goldentool calibrate triage pairs.csv --meaning '$.reply' -m "tuned on our replies"
      goldentool calibrate triage pairs.csv --similar gist --model Xenova/all-MiniLM-L6-v2 -m "first cut"
      goldentool calibrate triage pairs.csv --judge same --model gpt-5.5-2026-04-23 -m "baseline"
      goldentool calibrate triage pairs.csv --judge same --max-misses 0.05
    """
    # These load Jinja and the providers' readers, which `goldentool --help` does not need.
    from goldentool.calibration.judge import calibrate_judge
    from goldentool.calibration.meaning import calibrate_meaning
    from goldentool.calibration.similar import calibrate_similar

    if [meaning, similar, judge].count(None) != 2:
        raise GoldenError("say what to calibrate: --meaning PATH, --similar NAME or --judge NAME")
    if meaning and endpoint:
        raise GoldenError("`meaning` runs on this machine, so it takes no --endpoint")
    limits = JudgeLimits(max_false_alarms, max_misses, max_errors, reset)
    if judge is None and limits != JudgeLimits():
        raise GoldenError("--max-false-alarms, --max-misses, --max-errors and --reset go with --judge")
    if any(rate is not None and not 0 <= rate <= 1 for rate in (max_false_alarms, max_misses)):
        raise GoldenError("a rate is a number from 0 to 1")
    project = Project.open()
    name, rationale = meaning or similar or judge or "", partial(writing.rationale, project, message)
    request = CalibrationRequest(
        ruleset, name, pairs, rationale, terminal.say, model or None, endpoint or None, jobs, max_calls
    )
    by_threshold = calibrate_similar if meaning is None else calibrate_meaning
    measure = by_threshold if judge is None else partial(calibrate_judge, limits=limits)
    measured = measure(project, request)
    terminal.out(calibration_text(name, measured, terminal.paint()))
    terminal.warn(*measured.warnings)
    say_usage(measured.usage)
    writing.report_written(measured.written)
    raise Exit(1 if measured.faults else 0)
