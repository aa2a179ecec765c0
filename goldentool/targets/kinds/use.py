"""`use`: a plug-in's kind of target. It runs in goldentool's own process."""

from copy import deepcopy

from goldentool.core.outcome import Outcome, made_by_plugin
from goldentool.core.plugins import Plugin, blaming
from goldentool.core.registry import TARGETS
from goldentool.targets.target import Site, Target, TargetCall


class PluginTarget(Plugin, Target, frozen=True):
    def loaded(self) -> Target:
        return self.load(TARGETS, Target)

    def call(self, site: Site, call: TargetCall) -> Outcome:
        target = self.loaded()
        with blaming(self.use):
            own = call._replace(input=deepcopy(call.input), datasets=deepcopy(call.datasets))
            return made_by_plugin(target.call(site, own), Outcome)
