"""`resembles`: the output's embedding is close to that of a given text, or of one among several."""

from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from goldentool.compare.check import AtPath, Layer, Violation, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.compare.schemas import Schemas
from goldentool.core.record import Text, Texts
from goldentool.core.ruleset import Embedding
from goldentool.core.values import as_text


class Resembles(AtPath, frozen=True, kw_only=True):
    layer = Layer.MODELS

    embedding: Text
    text: Text | Texts
    threshold: Annotated[float, Meta(gt=0, le=1)]

    def violations(self, evidence: Evidence) -> list[Violation]:
        world, found = evidence.world, evidence.at(self.path)
        embedding = world.folder.named("embeddings", self.embedding, Embedding)
        texts = [self.text] if isinstance(self.text, str) else self.text
        violations = [] if found else nothing_at(self.path)
        for where, value in found:
            score = round(max(world.similarity(embedding, text, as_text(value)) for text in texts), 4)
            if score < self.threshold:
                message = (
                    f"similarity {score} is below the threshold of {self.threshold} for {embedding.model}"
                )
                figures = {"similarity": score, "threshold": self.threshold, "model": embedding.model}
                violations.append(Violation(where, message, self.text, value, figures=figures))
        return violations

    def implies(self, other: Self) -> bool:
        return self.threshold >= other.threshold and replace(self, threshold=other.threshold) == other

    def validate(self, folder: Schemas) -> None:
        folder.named("embeddings", self.embedding, Embedding)
