"""One ruleset, made ready for many runs, and one run to be made on it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

from msgspec import UNSET

from goldentool.audit.sceptic import Sceptic
from goldentool.compare.check import Check, Layer, check_of
from goldentool.compare.precedence import all_rules
from goldentool.compare.schemas import Schemas
from goldentool.core import digest, layout
from goldentool.core.checks import CheckEntry
from goldentool.core.doubts import Doubt
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.layout import Subject, VersionNumber
from goldentool.core.memo import once_for_each
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.plugins import Plugin
from goldentool.core.recording import Call, Recording
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json, to_json
from goldentool.redaction.redactor import Redactor, places, ungrouped
from goldentool.redaction.runs import outcome_values
from goldentool.redaction.sensitive import decoded
from goldentool.runner.lookalikes import Lookalikes
from goldentool.runner.outside_scripts import OutsideScripts
from goldentool.store.content import Content
from goldentool.store.ledger import manifest
from goldentool.store.suite import RulesetFolder, Suite
from goldentool.targets.processes import Bounds
from goldentool.targets.target import Target


def plugins_of(file: Defaults) -> list[Plugin]:
    if not (file.compare or file.compare_tools or file.checks):
        return []
    named = (*all_rules(file), *(entry.check for entry in file.checks))
    return [technique for technique in named if isinstance(technique, Plugin)]


def own_files(suite: Suite, ruleset: str) -> list[str]:
    """A ruleset's files that belong to no fixture, with its prompts wherever they lie."""
    home, entry = layout.folder(ruleset), suite.ruleset(ruleset).target
    places = [f"{home}/{name}" for name in suite.snapshot.names(home) if name not in layout.RULESET_AREAS]
    prompts = map(RulesetFolder(suite, ruleset).path, cast(Target, entry.kind).files if entry else ())
    return sorted({*layout.roles_of(suite.snapshot.files(*places)), *prompts})


def rules_digest(suite: Suite, ruleset: str) -> str | None:
    """None where one of them cannot be read, which a run that needs it reports."""
    try:
        return digest.of_manifest(manifest(suite, Subject(ruleset, "", False), own_files(suite, ruleset)))
    except GoldenError:
        return None


class LoadedRuleset:
    """`version` is set where the ruleset is read from a tag."""

    def __init__(self, content: Content, name: str, version: VersionNumber | None = None) -> None:
        self.content, self.suite, self.name, self.version = content, content.suite, name, version
        self.config, self.file = self.suite.config, self.suite.ruleset(name)
        self.schemas = Schemas(self.suite, name)
        _ = self.schemas.contract_files
        self.digest = None if version else rules_digest(self.suite, name)
        self.sceptic = Sceptic(self.schemas)
        self._lookalikes: Lookalikes | None = None
        self.target = cast(Target, self.file.target.kind) if self.file.target else None
        self.plugins = plugins_of(self.file)
        own = self.file.target and self.file.target.written.timeout
        limits = self.config.limits
        self.bounds = Bounds(own or self.file.timeout or limits.timeout, limits.output_bytes)
        self.frozen = None
        if version:
            from goldentool.runner.frozen_code import FrozenCode

            self.frozen = FrozenCode(content.project, self.suite, name, version)
        self.outside = OutsideScripts(content.project, self.suite, name) if content.project.prefix else None

    def keep_only(self, check: CheckEntry) -> None:
        """For a host that lacks the application: no contract, set-up, plug-in or other check applies."""
        check_of(check).validate(self.schemas)
        self.file = RulesetFile(
            version=self.file.version, failure_codes=self.file.failure_codes, checks=[check]
        )
        self.schemas.input = self.schemas.output = None
        self.plugins = []

    @property
    def lookalikes(self) -> Lookalikes:
        if self._lookalikes is None or self._lookalikes.file is not self.file:
            self._lookalikes = Lookalikes(self.file)
        return self._lookalikes

    @cached_property
    def has_attachments(self) -> bool:
        return not {"documents", "recordings"}.isdisjoint(self.suite.snapshot.names(layout.folder(self.name)))

    @cached_property
    def shows_model_calls(self) -> bool:
        """Whether its target has been recorded calling a model. The first few recordings tell."""
        from goldentool.providers.wire import is_for_a_generation

        paths = self.suite.snapshot.files(f"{layout.folder(self.name)}/recordings")[:20]
        for path in paths:
            with suppress(GoldenError):
                calls = self.suite.load(path, Recording).unfold()
                if any(call.role == "target" and is_for_a_generation(call) for call in calls):
                    return True
        return False


class Job(NamedTuple):
    """`fixture_id` is None for a run with no fixture. `given` is an outcome made elsewhere.

    `misread` is what was noticed in the text of the fixture's file, where the job was made from that.
    """

    ruleset: LoadedRuleset
    fixture_id: str | None
    fixture: FixtureFile
    draw: int = 0
    given: Trace | None = None
    misread: Sequence[Doubt] | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.ruleset.name, self.fixture_id or "")

    @property
    def label(self) -> str:
        return f"{self.ruleset.name}/{self.fixture_id}" if self.fixture_id else self.ruleset.name

    @property
    def input(self) -> Json:
        """An output made elsewhere answers the input that came with it."""
        return self.given.input if self.given and self.given.input is not UNSET else self.fixture.input

    @property
    def checks(self) -> list[CheckEntry]:
        return self.ruleset.file.checks_for(self.fixture)

    @property
    def touches_the_world(self) -> bool:
        if self.ruleset.target and self.ruleset.target.runs_alone:
            return True
        return self.is_staged or bool(self.effects)

    @property
    def is_staged(self) -> bool:
        own, shared = self.fixture, self.ruleset.file
        return self.given is None and bool(own.setup or own.teardown or shared.setup or shared.teardown)

    @property
    def effects(self) -> list[Check]:
        return _effects(self.checks) if self.fixture.checks else _shared_effects(self.ruleset.file.checks)


def _effects(checks: list[CheckEntry]) -> list[Check]:
    return [check for check in map(check_of, checks) if check.layer is Layer.EFFECTS]


_shared_effects = once_for_each(_effects)


class JobContent:
    """What is attached to a job's fixture, each part read when it is first needed."""

    def __init__(self, job: Job, redactor: Redactor) -> None:
        self.job, self.redactor, self._content = job, redactor, job.ruleset.content
        # Most fixtures have nothing to read, and a cached property takes a lock to find that out.
        if not job.fixture.datasets:
            self.datasets = {}
        if job.given is None and not (
            job.fixture.source or job.fixture.documents or job.ruleset.has_attachments
        ):
            self.documents, self.recorded = {}, []

    @cached_property
    def documents(self) -> dict[str, bytes]:
        return self._content.documents(self.job.subject, self.job.fixture) if self.job.fixture_id else {}

    @cached_property
    def datasets(self) -> dict[str, Json]:
        return {name: self._content.datasets.data(item) for name, item in self.job.fixture.datasets.items()}

    @cached_property
    def recorded(self) -> list[Call]:
        return self._content.calls(self.job.subject, self.job.fixture) if self.job.fixture_id else []

    @cached_property
    def _own_text(self) -> str:
        documents = (data.decode(errors="replace") for data in self.__dict__.get("documents", {}).values())
        return "\n".join([to_json([self.job.fixture.plain(), self.__dict__.get("datasets")]), *documents])

    def owns(self, value: str) -> bool:
        """A fixture's values are synthetic and in git already, and it has to be able to test them."""
        own, spellings = self._own_text, (value, to_json(value)[1:-1], decoded(value))
        if any(next(places(spelling, own), None) is not None for spelling in spellings):
            return True
        number = ungrouped(decoded(value)).upper().removeprefix("+")
        is_number = number.isalnum() and (len(number) >= 15 or (len(number) >= 9 and number.isdigit()))
        return is_number and number in ungrouped(own).upper()

    def conceal(self, value: Json, outcome: Outcome | None = None) -> Json:
        """The value as it may be shown or sent away, redacted in step with the rest of the run."""
        values = [value, self.job.input, *outcome_values(outcome or Outcome())]
        return self.redactor.scan(values, self.owns if self.job.fixture_id else None).apply(value)
