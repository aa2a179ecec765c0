"""`judge`: a model says whether the text means the same as the approved one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from goldentool.compare.evidence import World
from goldentool.compare.rule import Difference, ModelRule, Pair
from goldentool.compare.schemas import Schemas
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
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

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        if not _shows_the_text(scope.folder, self.name):
            cause = f"never shows the model the new text: the prompt in judges/{self.name}.yaml lacks it"
            yield Doubt(cause, "{{ actual }}")


@lru_cache(maxsize=64)
def _shows_the_text(folder: Schemas, name: str) -> bool:
    return bool(re.search(r"\{[{%][^}]*\bactual\b", folder.named("judges", name, Judge).prompt))
