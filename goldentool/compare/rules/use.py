"""`use`: a plug-in's rule."""

from copy import deepcopy

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.core.plugins import Plugin, blaming, reported
from goldentool.core.registry import RULES
from goldentool.core.values import Json


class PluginRule(Plugin, Rule, frozen=True):
    requirement = property(lambda self: str(self.loaded().requirement))
    applies_to = property(lambda self: self.loaded().applies_to)
    judges_equal_values = property(lambda self: self.loaded().judges_equal_values)

    def loaded(self) -> Rule:
        rule = self.load(RULES, Rule)
        with blaming(self.use):
            if rule.applies_to not in (None, "string", "number"):
                raise ValueError(f"applies_to is None, 'string' or 'number', not {rule.applies_to!r}")
        return rule

    def differences(self, pair: Pair) -> list[Difference]:
        rule = self.loaded()
        with blaming(self.use):
            own = Pair(deepcopy(pair.approved), deepcopy(pair.actual), lambda: deepcopy(pair.grounds()))
            return reported(self.use, rule.differences(own), Difference)

    def meets(self, other: Rule, approved: Json) -> bool:
        return False
