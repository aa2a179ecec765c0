"""`use`: a plug-in's check."""

from copy import deepcopy

from goldentool.compare.check import Check, Violation
from goldentool.compare.evidence import Evidence
from goldentool.core.plugins import Plugin, blaming, reported
from goldentool.core.registry import CHECKS


class PluginCheck(Plugin, Check, frozen=True):
    # Only the plug-in knows, and the hooks may not ask it.
    needs_output = False

    def loaded(self) -> Check:
        return self.load(CHECKS, Check)

    def violations(self, evidence: Evidence) -> list[Violation]:
        check = self.loaded()
        evidence.outcome.known_tools()  # there is no telling whether the plug-in looks at them
        with blaming(self.use):
            values = deepcopy({key: getattr(evidence, key) for key in ("input", "outcome", "expected")})
            found = reported(self.use, check.violations(evidence._replace(**values)), Violation)
            return [violation._replace(place=violation.place or check.place) for violation in found]
