"""`judge`: a model says whether the text means the same as the approved one."""

from goldentool.compare.evidence import World
from goldentool.compare.rule import Difference, ModelRule, Pair
from goldentool.compare.schemas import Schemas
from goldentool.core.record import Text
from goldentool.core.ruleset import Judge


class Judged(ModelRule, frozen=True):
    requirement = "means the same as the approved text"
    cost = 2

    name: Text

    def ask(self, pair: Pair, path: str, world: World) -> Difference | None:
        passed, reason, model = world.judge(self.name, pair.approved, pair.actual, path)
        return None if passed else Difference(f"{model}: {reason}", {"judge": self.name, "model": model})

    def validate(self, folder: Schemas) -> None:
        folder.named("judges", self.name, Judge)
