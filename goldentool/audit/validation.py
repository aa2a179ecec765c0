"""Whether a subject's files can be used, and may be committed."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial

from goldentool.compare.check import check_of
from goldentool.compare.expectation import can_fail
from goldentool.compare.precedence import all_rules
from goldentool.compare.schemas import Schemas
from goldentool.core import layout
from goldentool.core.config import FORMAT, Config
from goldentool.core.errors import BadFile, GoldenError, NoVerdict, faults_of
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.names import require_file_name, require_id, require_ruleset_name
from goldentool.core.record import Record
from goldentool.core.ruleset import Calibration, Critic, Embedding, Judge, RulesetFile
from goldentool.core.values import Json, nodes, to_json
from goldentool.core.versions import FormerSigners
from goldentool.redaction import sensitive
from goldentool.store.datasets import Datasets, parse_dataset
from goldentool.store.ledger import hashed_value
from goldentool.store.suite import Suite

NAMED_FILES: dict[str, type[Record]] = {
    "judges": Judge,
    "critics": Critic,
    "embeddings": Embedding,
    "calibrations": Calibration,
}
_PERSONAL = {
    "EMAIL": "an email address",
    "CARD": "a card number",
    "IBAN": "an IBAN",
    "PHONE": "a phone number",
    "SSN": "a social security number",
    "ACCOUNT": "a bank account number",
}
_SIGNER_FILES = (layout.ALLOWED_SSH, layout.ALLOWED_GPG, layout.FORMER_SIGNERS)


def require_runnable(ruleset: RulesetFile, fixture: FixtureFile, path: str) -> None:
    """What a fixture must be, given its ruleset."""
    failure = fixture.expected.failure
    if failure and failure not in ruleset.failure_codes:
        known = ", ".join(ruleset.failure_codes) or "none"
        cause = f"the failure code {failure} is not in the ruleset's failure_codes (it has: {known})"
        raise BadFile(path, cause)
    for check in fixture.checks if failure else ():
        if check_of(check).needs_output:
            cause = f"expects a failure, so its check {check.requirement!r} has no output to check"
            raise BadFile(path, cause)
    try:
        asserts = fixture.sealed or can_fail(ruleset, fixture)
    except NoVerdict:
        return  # Rules that tie are reported as the error of each run.
    if not asserts:
        advice = "give it an expectation that is not ignored, or a check"
        raise BadFile(path, f"nothing can fail this fixture; {advice}")


class Validator:
    """Each method raises GoldenError at the first fault."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.schemas = cache(partial(Schemas, suite))
        self._datasets = Datasets(suite)

    @cached_property
    def _config(self) -> Config:
        try:
            return self.suite.config
        except GoldenError:
            return Config(FORMAT)  # Its fault is reported once, as its own.

    def subject(self, subject: Subject, paths: list[str]) -> FixtureFile | None:
        """`paths` are the subject's content. Returns the fixture, if it is one."""
        if not paths:
            return None
        with faults_of(paths[0]):
            if subject.is_fixture:
                require_id(subject.name)
                return self._fixture(subject, paths)
            self._file(subject)
        return None

    def _fixture(self, subject: Subject, paths: list[str]) -> FixtureFile:
        own = [path for path in paths if path in subject.spellings]
        if not own:
            raise BadFile(paths[0], f"belongs to {subject.path}, which does not exist")
        if len(own) > 1:
            raise BadFile(own[0], f"has the same id as {own[1]}")
        fixture = self.suite.load(own[0], FixtureFile)
        ruleset = self.suite.ruleset(subject.ruleset)
        require_runnable(ruleset, fixture, own[0])
        self._references(subject.ruleset, fixture)
        for path in paths:
            if path == subject.recording:
                from goldentool.store.content import parse_recording

                parse_recording(self.suite.read(path), path)
            elif path != own[0]:
                require_file_name(path.rpartition("/")[2])
        for name in fixture.documents:
            if f"{subject.documents}/{name}" not in paths and f"documents/{name}" not in fixture.vault:
                raise BadFile(own[0], f"its document {subject.documents}/{name} is missing")
        for name, dataset in fixture.datasets.items():
            data = self._datasets.data(dataset)
            if dataset.pin is None:
                self._inline(own[0], name, data, ruleset)
            elif ruleset.template:
                raise BadFile(own[0], f"a template carries its data: give the dataset {name} as inline")
        return fixture

    def _inline(self, path: str, name: str, data: Json, ruleset: RulesetFile) -> None:
        if not ruleset.template:
            raise BadFile(path, f"only a template holds inline data; pin {name} with: goldentool dataset add")
        limits = self._config.limits
        rows = max((len(node) for _, node in nodes(data) if isinstance(node, list | dict)), default=0)
        size = len(to_json(data).encode())
        if rows > limits.inline_rows or size > limits.inline_bytes:
            limit = f"the limit is {limits.inline_rows} rows and {limits.inline_bytes} bytes"
            raise BadFile(path, f"the inline dataset {name} has {rows} rows and {size} bytes; {limit}")

    def _file(self, subject: Subject) -> None:
        folder, _, name = subject.name.partition("/")
        if subject.path == layout.CONFIG:
            self.suite.require_config()
        elif subject.path == layout.FORMER_SIGNERS:
            self.suite.load(subject.path, FormerSigners)
        elif subject.is_dataset:
            parse_dataset(self.suite.read(subject.path), subject.path)
        elif subject.ruleset and subject.name == "ruleset.yaml":
            require_ruleset_name(subject.ruleset)
            ruleset = self.suite.ruleset(subject.ruleset)
            self._references(subject.ruleset, ruleset)
            _ = self.schemas(subject.ruleset).contract_files
            if ruleset.target:
                ruleset.target.kind.validate(self.schemas(subject.ruleset))
        elif folder in NAMED_FILES and name.endswith(".yaml") and "/" not in name:
            self.suite.load(subject.path, NAMED_FILES[folder])
        elif subject.name.startswith("calibrations/judges/") and name.endswith(".yaml"):
            self.suite.load(subject.path, Calibration)
        elif subject.name.endswith(".json"):
            self.suite.value(subject.path)
        else:
            self.suite.read(subject.path)

    def _references(self, ruleset: str, rules: Defaults) -> None:
        for technique in (*all_rules(rules), *map(check_of, rules.checks)):
            technique.validate(self.schemas(ruleset))

    def sensitive_values(self, subject: Subject, path: str) -> Iterator[tuple[str, str]]:
        """Credentials and likely personal data in a file, comments included, less what is allowed."""
        texts = [self.suite.read(path).decode(errors="replace")]
        if subject.is_fixture and path == subject.recording:
            texts += _streamed_texts(self.suite.read(path), path)
        elif "\\" in texts[0] and not isinstance(value := hashed_value(self.suite, subject, path), bytes):
            texts += [node for _, node in nodes(value) if isinstance(node, str)]
        for value, kind in dict(pair for text in texts for pair in sensitive.suspect_values(text)).items():
            if kind == sensitive.EMAIL and (path in _SIGNER_FILES or value.startswith("git@")):
                continue
            if not sensitive.is_synthetic(value) and not self._allows(value):
                yield value, kind

    def _allows(self, value: str) -> bool:
        squeezed = value.replace(" ", "")
        return any(fnmatchcase(squeezed, allowed.replace(" ", "")) for allowed in self._config.scan.allow)


def _streamed_texts(data: bytes, path: str) -> list[str]:
    """A stream spreads a value over many events."""
    if b"stream" not in data:
        return []
    from goldentool.providers.streams import stream_values
    from goldentool.store.content import parse_recording

    streams = [call.body for call in parse_recording(data, path) if call.stream]
    return [value for body in streams for value in stream_values(body) if isinstance(value, str)]


def describe_sensitive(path: str, value: str, kind: str) -> str:
    """Enough to find the value, without putting it in a log."""
    if kind == sensitive.CREDENTIAL:
        return f"{path} holds what looks like a credential ({value[:4]}…)"
    if kind == sensitive.SECRET:
        return f"{path} holds what may be a credential, in a URL or an Authorization header"
    hint = "…@" + sensitive.decoded(value).rpartition("@")[2] if kind == sensitive.EMAIL else "…" + value[-4:]
    return f"{path} holds {_PERSONAL[kind]} ({hint}) that may be real personal data"


ALLOW_ADVICE = f"use a synthetic value, or if it is one, list it under scan.allow in {layout.CONFIG}"
