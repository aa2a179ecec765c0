"""`rubric`: a judge's model says that the output meets a requirement in words."""

from typing import Annotated, Self

from msgspec import UNSET, Meta
from msgspec.structs import replace

from goldentool.compare.check import AtPath, Layer, Violation, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.compare.schemas import Schemas
from goldentool.core.record import Text
from goldentool.core.ruleset import Judge
from goldentool.core.values import as_text


class Rubric(AtPath, frozen=True, kw_only=True):
    """With `min_score`, the model's score must reach it as well. It sees the input only `with_input`."""

    layer = Layer.MODELS

    judge: Text
    text: Text
    min_score: Annotated[float, Meta(ge=0, le=1)] = 0
    with_input: bool = False

    def violations(self, evidence: Evidence) -> list[Violation]:
        found = evidence.at(self.path)
        violations = [] if found else nothing_at(self.path)
        for where, value in found:
            input = evidence.input if self.with_input else UNSET
            (passed, reason, model), score = evidence.world.grade(
                self.judge, self.text, as_text(value), input
            )
            if not passed or score < self.min_score:
                low = f" gives {score:g}, below {self.min_score:g}" if passed else ""
                figures = {"judge": self.judge, "model": model, "score": score}
                violations.append(Violation(where, f"{model}{low}: {reason}", actual=value, figures=figures))
        return violations

    def implies(self, other: Self) -> bool:
        return self.min_score >= other.min_score and replace(self, min_score=other.min_score) == other

    def validate(self, folder: Schemas) -> None:
        folder.named("judges", self.judge, Judge)
