"""`similar`: the two texts' embeddings are as close as a calibration found acceptable ones to be."""

from msgspec.structs import replace

from goldentool.compare.evidence import World
from goldentool.compare.rule import Difference, ModelRule, Pair
from goldentool.core.errors import BadFile, NoVerdict
from goldentool.core.record import Text
from goldentool.core.ruleset import Calibration, Embedding


class Similar(ModelRule, frozen=True):
    requirement = "is similar to the approved text"
    cost = 1

    name: Text

    def ask(self, pair: Pair, path: str, world: World) -> Difference | None:
        name, folder = self.name, world.folder
        fix = f"run: goldentool calibrate {folder.ruleset} --similar {name} PAIRS"
        try:
            embedding = folder.named("embeddings", name, Embedding)
            calibration = folder.named("calibrations", name, Calibration)
        except BadFile as error:
            raise NoVerdict(
                f"`similar` has no default threshold, and {name} has no calibration ({error}); {fix}"
            ) from None
        model, threshold = embedding.model, calibration.threshold
        if calibration.model != model or threshold is None:
            raise NoVerdict(f"{name} was calibrated for {calibration.model}, not for {model}; {fix}")
        # The threshold holds for the vectors that it was measured on, whatever the model names by now.
        pooling = calibration.pooling
        if embedding.pooling not in (None, pooling) and not embedding.endpoint:
            raise NoVerdict(f"{name} was calibrated with {pooling} pooling, not {embedding.pooling}; {fix}")
        embedding = replace(embedding, pooling=pooling)
        score = round(world.similarity(embedding, pair.approved, pair.actual), 4)
        message = f"similarity {score} is below the threshold of {threshold} for {model}"
        figures = {"similarity": score, "threshold": threshold, "model": model}
        return None if score >= threshold else Difference(message, figures)
