"""The tests of one module that use the `golden` fixture. A fixture's input names its test."""

import re

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome
from goldentool.core.record import Text
from goldentool.core.values import Json, equal, to_json
from goldentool.providers.cloud_logins import DUMMY_KEY, dummy_logins
from goldentool.targets.interpreter import Worker
from goldentool.targets.target import Site, Target, TargetCall

UPDATE = 'pytest --golden-update="REASON"'


def _worker(site: Site) -> Worker:
    """It starts unsealed, as pytest does, and the fixture seals it for each test."""
    assert site.ruleset.target
    logins = dummy_logins()
    keys = {name: value for name, value in site.env.items() if value == DUMMY_KEY or name in logins}
    program = ["-m", "goldentool.pytest_plugin.serving", site.ruleset.target.kind.spelt()]
    return Worker(site, keys | site.settings.env, program)


def test_of(input: Json) -> str | None:
    test = input.get("test") if isinstance(input, dict) else None
    return test if isinstance(test, str) else None


def declared_in(input: Json) -> dict[str, Json]:
    """What the test gave to `golden(…)` when its fixture was written."""
    rules = input.get("rules") if isinstance(input, dict) else None
    return rules if isinstance(rules, dict) else {}


def require_declared(input: Json, rules: dict[str, Json]) -> None:
    """The fixture's rules decide, so that no edit of a test can loosen them without an audit entry."""
    if not equal(declared_in(input), rules):
        raise NoVerdict(
            f"the test gives golden() other rules than its fixture was written with; if intended: {UPDATE}\n"
            f"fixture: {to_json(declared_in(input))}\ntest:    {to_json(rules)}"
        )


class PytestModule(Target, frozen=True):
    module: Text

    def call(self, site: Site, call: TargetCall) -> Outcome:
        if (test := test_of(call.input)) is None:
            raise NoVerdict(f"the input of a pytest target is {{test: NAME}}, and is written by {UPDATE}")
        message = {"function": f"{self.module}::{test}", "test": test, "environment": site.env}
        try:
            answer = site.kept(_worker).ask(message, call.bounds)
        except NoVerdict as error:
            if lacked := re.search(r"No module named '(pytest|goldentool)'", str(error)):
                cause = f"the project's interpreter has no {lacked[1]}; install what its tests need there"
                raise NoVerdict(f"{self.module} cannot be run: {cause}") from None
            raise
        require_declared(call.input, answer["rules"])
        return Outcome(output=answer["output"])
