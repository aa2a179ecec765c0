"""Measuring a judge, and holding it to its baseline. Nothing is fitted, so every pair is held out."""

from msgspec.structs import replace

from goldentool.calibration.asking import Asker
from goldentool.calibration.pairs import read_pairs
from goldentool.calibration.rates import Rates, digest_of
from goldentool.calibration.request import CalibrationRequest, JudgeLimits, Measured, doubts, writer
from goldentool.core.errors import BadFile, GoldenError, NoVerdict
from goldentool.core.ruleset import Calibration, Judge
from goldentool.core.values import Json
from goldentool.judges.judge import STARTER_PROMPT, rule_on
from goldentool.providers.endpoints import default_endpoint
from goldentool.providers.model_names import floats
from goldentool.recording.client import ModelClient
from goldentool.store.project import Project
from goldentool.store.suite import Suite

# A folder of their own, since an embedding model may have a judge's name.
BASELINES = "calibrations/judges"


def calibrate_judge(project: Project, request: CalibrationRequest, limits: JudgeLimits) -> Measured:
    suite = project.work_tree()
    suite.require_config()
    suite.ruleset(request.ruleset)
    judge, is_new = _judge(suite, request)
    baseline = None if limits.reset else _baseline(suite, request)
    pairs = read_pairs(request.pairs)
    asker = Asker(project, request, judge.endpoint or default_endpoint(judge.model))
    files = {request.file("judges"): judge} if is_new else {}
    # A baseline that followed every run which held would let the judge slide by small steps.
    writes = is_new or baseline is None or baseline.model != judge.model
    write = writer(project, request, files, request.file(BASELINES)) if writes else None

    def ask(client: ModelClient, values: dict[str, Json]) -> bool | str:
        try:
            return rule_on(client, judge, request.name, values | {"path": "$"}).passed
        except NoVerdict as error:
            return asker.message(error)

    answers = list(zip(pairs, asker.ask_all(pairs, ask), strict=True))
    unanswered = [(pair, answer) for pair, answer in answers if isinstance(answer, str)]
    rates = Rates.of((pair, None if isinstance(said, str) else said is not False) for pair, said in answers)
    before = Rates.stored(baseline) if baseline else None
    warnings = [] if unanswered else doubts(rates, "Try a stronger model, or change the judge's prompt")
    if floats(judge.model):
        warnings.append(f"{judge.model} looks like a floating alias; pin a dated snapshot")
    if baseline and baseline.pairs != digest_of(pairs):
        warnings.append("these are not the baseline's pairs, so a difference may lie in the pairs")
    measured = Measured(
        judge.model,
        rates,
        baseline=before,
        unanswered=unanswered,
        faults=_faults(rates, before, len(unanswered), limits),
        warnings=warnings,
        usage=asker.gateway.usage,
    )
    if measured.faults or not write:
        return measured
    return replace(measured, written=write(rates.record(judge.model, pairs, errors=len(unanswered))))


def _faults(rates: Rates, baseline: Rates | None, unanswered: int, limits: JudgeLimits) -> list[str]:
    faults = []
    if unanswered > limits.unanswered:
        faults.append(
            f"the judge gave no verdict on {unanswered} of the pairs (--max-errors {limits.unanswered})"
        )
    for index, (kind, limit) in enumerate((("false alarms", limits.false_alarms), ("misses", limits.misses))):
        now = rates[index].value
        if limit is not None and now > limit:
            faults.append(f"{kind} are at {now:.1%}, over the limit of {limit:.1%}")
        if baseline and now > (top := baseline[index].interval[1]):
            faults.append(
                f"the judge has drifted: {kind} are at {now:.1%}, and the baseline's interval ends at "
                f"{top:.1%}; if that is accepted, store a new baseline with --reset"
            )
    return faults


def _baseline(suite: Suite, request: CalibrationRequest) -> Calibration | None:
    path = request.file(BASELINES).path
    stored = suite.load_optional(path, Calibration)
    if stored and not all(0 <= rate.wrong <= rate.total > 0 for rate in Rates.stored(stored)):
        raise BadFile(path, "its counts and rates are not those of a measurement; replace it with --reset")
    return stored


def _judge(suite: Suite, request: CalibrationRequest) -> tuple[Judge, bool]:
    """The judge to measure, and whether its file has to be written."""
    path = request.file("judges").path
    stored = suite.load_optional(path, Judge)
    if stored:
        model, endpoint = request.model or stored.model, request.endpoint or stored.endpoint
        wanted = replace(stored, model=model, endpoint=endpoint)
    elif request.model:
        wanted = Judge(request.model, STARTER_PROMPT, request.endpoint)
    else:
        raise GoldenError(f"there is no {path}; name a model with --model to start one")
    return wanted, wanted != stored
