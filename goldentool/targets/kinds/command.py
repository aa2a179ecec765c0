"""A command that reads its input as JSON on stdin and prints its output."""

from goldentool.core.outcome import Outcome
from goldentool.core.record import Argv
from goldentool.core.values import to_json
from goldentool.targets.target import Site, Target, TargetCall


class Command(Target, frozen=True):
    argv: Argv

    def call(self, site: Site, call: TargetCall) -> Outcome:
        return site.run(self.argv, call, to_json(call.input).encode() + b"\n")
