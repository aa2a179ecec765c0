"""Choosing the threshold of a ruleset's `meaning` rule, which is written into the rule."""

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.audit.editor import Editor, editing, ruleset_subject
from goldentool.calibration.pairs import read_halves
from goldentool.calibration.rates import LabelledPair, Rates, best_cut
from goldentool.calibration.request import CalibrationRequest, Measured, doubts
from goldentool.compare.rule import Pair
from goldentool.compare.rules.meaning import Meaning
from goldentool.core.errors import BadFile, GoldenError, NoVerdict, faults_of
from goldentool.store.project import Project

_ADVICE = "Guard what matters with checks too, or use a judge"


def calibrate_meaning(project: Project, request: CalibrationRequest) -> Measured:
    """The request's `name` is the rule's path."""
    suite, subject, path = project.work_tree(), ruleset_subject(request.ruleset), request.name
    suite.require_config()
    ruled = {
        place: index
        for place, entry in suite.ruleset(request.ruleset).compare.items()
        for index, rule in enumerate(entry.rules)
        if isinstance(rule, Meaning)
    }
    if path not in ruled:
        hint = f"it is at {', '.join(ruled)}" if ruled else f"add compare: {{{path}: meaning}}"
        raise BadFile(subject.path, f"there is no `meaning` rule at {path}; {hint}")
    stored = suite.ruleset(request.ruleset).compare[path].rules[ruled[path]]
    assert isinstance(stored, Meaning)
    with faults_of("--model"):
        rule = Meaning(stored.may_add, stored.question, request.model or stored.model)
    fitting, held_out = read_halves(request.pairs)
    Editor(project).require_editable(subject)
    rationale = request.rationale()
    request.announce(f"{len(fitting) + len(held_out)} pairs, for {rule.model} on this machine")
    fitted, tried = ([(p, _score(rule, p, project, request)) for p in half] for half in (fitting, held_out))
    if not (threshold := best_cut(fitted)):
        raise GoldenError("every pair scores 0, so no threshold parts them; nothing was written")
    rates = Rates.of((pair, score >= threshold) for pair, score in tried)
    before = Rates.of((pair, score >= stored.threshold_for(pair.approved)) for pair, score in tried)
    warnings = doubts(rates, _ADVICE)
    if rule.model == stored.model and sum(r.value for r in before) < sum(r.value for r in rates):
        alarms, misses = (rate.value for rate in before)
        warnings.append(f"the rule did better as it was: {alarms:.0%} false alarms and {misses:.0%} misses")
    with editing(project, rationale) as editor:
        file = editor.suite.value(subject.path)
        written, tuned = file["compare"][path], {"meaning": replace(rule, threshold=threshold).plain()}
        if isinstance(written, list):
            tuned = [*written[: ruled[path]], tuned, *written[ruled[path] + 1 :]]  # type: ignore[assignment]
        editor.put_file(subject, file | {"compare": file["compare"] | {path: tuned}})
    return Measured(rule.model, rates, threshold, len(fitting), warnings=warnings, written=editor.written)


def _score(rule: Meaning, pair: LabelledPair, project: Project, request: CalibrationRequest) -> float:
    if pair.is_equal:
        return 1
    given = pair.input
    if rule.question and pair.question:
        rule, given = replace(rule, question="$"), pair.question
    elif rule.question and given is UNSET:
        raise BadFile(request.pairs, "the rule has a question, so each pair needs a `question`", pair.line)
    try:
        return rule.support(Pair(pair.approved, pair.actual), given, project.root).score
    except NoVerdict as error:
        raise GoldenError(
            f"{error}\nThat was at {request.pairs}:{pair.line}, and nothing was written."
        ) from None
