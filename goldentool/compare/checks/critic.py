"""`critic`: a second model reads the whole run. High risk fails, medium is shown."""

from goldentool.compare.check import Check, Layer, Violation
from goldentool.compare.evidence import Evidence
from goldentool.compare.schemas import Schemas
from goldentool.core.record import Text
from goldentool.core.ruleset import Critic


class Criticised(Check, frozen=True):
    needs_output = False
    layer = Layer.MODELS

    name: Text

    def violations(self, evidence: Evidence) -> list[Violation]:
        evidence.outcome.known_tools()
        risk, reasons, critic = evidence.world.critique(self.name, evidence.plain())
        if risk == "low":
            return []
        message = f"{risk} risk: {'; '.join(reasons) or 'no reason given'}"
        figures = {
            "critic": self.name,
            "model": critic.model,
            "owner": critic.owner,
            "prompt_version": critic.version,
            "prompt_digest": critic.prompt_digest,
        }
        return [Violation("$", message, "low", risk, figures=figures, advisory=risk == "med")]

    def validate(self, folder: Schemas) -> None:
        folder.named("critics", self.name, Critic)
