"""Choosing the threshold of a `similar` rule on half of the pairs, and measuring it on the other half."""

from msgspec.structs import replace

from goldentool.calibration.asking import Asker
from goldentool.calibration.pairs import read_halves
from goldentool.calibration.rates import Rates, best_cut
from goldentool.calibration.request import CalibrationRequest, Measured, doubts, writer
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.ruleset import Embedding
from goldentool.judges.similarity import cosine
from goldentool.providers.local_embeddings import named_pooling
from goldentool.store.project import Project
from goldentool.store.suite import Suite

_ADVICE = "Do not rely on this rule alone: guard facts with `prose` or `fact`, or use a judge"


def calibrate_similar(project: Project, request: CalibrationRequest) -> Measured:
    suite = project.work_tree()
    suite.require_config()
    suite.ruleset(request.ruleset)
    embedding, is_new = _embedding(suite, request)
    fitting, held_out = read_halves(request.pairs)
    asker = Asker(project, request, embedding.endpoint)
    files = {request.file("embeddings"): embedding} if is_new else {}
    write = writer(project, request, files, request.file("calibrations"))
    named = "mean" if embedding.endpoint else embedding.pooling or named_pooling(embedding.model)
    pooling = named or "mean"
    embedding = replace(embedding, pooling=pooling)
    try:
        cosines = asker.ask_all(
            fitting + held_out,
            lambda client, texts: cosine(client, embedding, texts["approved"], texts["actual"]),
        )
    except NoVerdict as error:
        raise GoldenError(f"{asker.message(error)}; nothing was written") from None
    # Rounded as a run rounds them, so that these rates are the ones that runs will have.
    scores = [1.0 if value is None else round(value, 4) for value in cosines]
    threshold = best_cut(list(zip(fitting, scores, strict=False)))
    rates = Rates.of(zip(held_out, (score >= threshold for score in scores[len(fitting) :]), strict=True))
    written = write(replace(rates.record(embedding.model, fitting + held_out, threshold), pooling=pooling))
    usage, warnings = asker.gateway.usage if embedding.endpoint else None, doubts(rates, _ADVICE)
    if not named:
        warnings.append(
            "the hub did not say which pooling the model has, so the mean was used; `pooling` sets it"
        )
    return Measured(
        embedding.model, rates, threshold, len(fitting), warnings=warnings, usage=usage, written=written
    )


def _embedding(suite: Suite, request: CalibrationRequest) -> tuple[Embedding, bool]:
    """The model to measure, and whether its file has to be written."""
    path = request.file("embeddings").path
    stored = suite.load_optional(path, Embedding)
    if request.model:
        pooling = stored.pooling if stored and stored.model == request.model else None
        wanted = Embedding(request.model, request.endpoint, pooling)
    elif stored:
        wanted = replace(stored, endpoint=request.endpoint or stored.endpoint)
    else:
        raise GoldenError(f"there is no {path}; name the model with --model, such as Xenova/all-MiniLM-L6-v2")
    return wanted, wanted != stored
