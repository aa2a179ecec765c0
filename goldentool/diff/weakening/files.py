"""The files that are no fixture: a ruleset, a schema, a calibration, the configuration, the signers."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET

from goldentool.compare.schema_relaxations import is_schema
from goldentool.core import layout
from goldentool.core.config import Config, Endpoint
from goldentool.core.layout import Subject
from goldentool.core.record import Record
from goldentool.core.ruleset import Calibration, Critic, Embedding, Judge
from goldentool.core.values import Json
from goldentool.core.versions import FormerSigners
from goldentool.diff.changes import Weakening
from goldentool.diff.weakening.fixtures import weakened_defaults
from goldentool.diff.weakening.keys import weakened_keys
from goldentool.diff.weakening.schemas import loosened_schema
from goldentool.diff.weakening.targets import changed_target
from goldentool.providers.endpoints import is_built_in
from goldentool.store.ledger import hashed_value
from goldentool.store.suite import Suite

_GRADERS: dict[str, type[Record]] = {"judges": Judge, "critics": Critic, "embeddings": Embedding}


def weakened_file(subject: Subject, old: Suite, new: Suite) -> Iterable[Weakening]:
    path = subject.path
    existed, exists = (suite.has(path) for suite in (old, new))
    if path in (layout.ALLOWED_SSH, layout.ALLOWED_GPG):
        return _signers(path, old.text(path) if existed else "", new.text(path) if exists else "")
    if path == layout.FORMER_SIGNERS:
        return _former(*(suite.load_optional(path, FormerSigners) or FormerSigners() for suite in (old, new)))
    if not existed:
        return ()
    if subject.is_dataset:
        message = "a dataset version is permanent, and was changed or deleted"
        return [Weakening("history_rewritten", "", message)]
    if path == layout.ruleset_file(subject.ruleset):
        deleted = Weakening("deleted", "", "ruleset deleted")
        return _ruleset(subject.ruleset, old, new) if exists else [deleted]
    if not exists:
        return ()
    if path == layout.CONFIG:
        return _config(old.config, new.config)
    if subject.name.startswith("calibrations/") and path.endswith(".yaml"):
        was, now = (suite.load(path, Calibration).threshold for suite in (old, new))
        lowered = was is not None and now is not None and now < was
        return [Weakening("threshold_lowered", "threshold", f"lowered: {was} → {now}")] if lowered else ()
    if (model := _GRADERS.get(subject.name.partition("/")[0])) and path.endswith(".yaml"):
        return weakened_keys(old.load(path, model), new.load(path, model))
    before = hashed_value(old, subject, path)
    return loosened_schema(before, new.value(path)) if is_schema(before) else ()


def _ruleset(name: str, old_suite: Suite, new_suite: Suite) -> Iterator[Weakening]:
    old, new = old_suite.ruleset(name), new_suite.ruleset(name)
    yield from weakened_defaults(old, new)
    for side in ("input", "output"):
        was, now = getattr(old.contract, side), getattr(new.contract, side)
        if was and not now:
            yield Weakening("contract_removed", f"contract.{side}", "was removed")
        elif was and was != now:
            schemas = _schema(old_suite, name, was), _schema(new_suite, name, now)
            yield from loosened_schema(*schemas, f"contract.{side}")
    for key in ("ignore", "ignore_patterns", "ignore_parameters"):
        for item in _added(getattr(old.requests, key), getattr(new.requests, key)):
            yield Weakening("ignored", f"requests.{key} {item}", "may now differ from the recorded request")
    yield from weakened_keys(old, new)
    yield from changed_target(old.target, new.target)
    usual = new_suite.config.limits.timeout
    before, after = ((r.target and r.target.written.timeout) or r.timeout or usual for r in (old, new))
    if after > before:
        yield Weakening("limit_raised", "timeout", f"raised: {before:g} → {after:g}")
    if old.seal and not new.seal:
        yield Weakening("unsealed", "network", "is no longer sealed: every run may act for real")
    for key, what in (
        ("allow", "is now reached for real by every run"),
        ("live", "now goes out in live runs"),
    ):
        for item in _added(getattr(old.seal, key, ()), getattr(new.seal, key, ())) if old.seal else ():
            yield Weakening("seal_opened", f"network.{key} {item}", what)
    if new.repeat < old.repeat:
        yield Weakening("repeat_lowered", "repeat", f"lowered: {old.repeat} → {new.repeat}")


def _schema(suite: Suite, ruleset: str, source: Json) -> Json:
    if not isinstance(source, str):
        return source
    path = suite.beside(ruleset, source)
    return suite.value(path) if suite.has(path) else UNSET


def _added(old: Iterable[str], new: Iterable[str]) -> list[str]:
    return sorted(set(new) - set(old))


def _config(old: Config, new: Config) -> Iterator[Weakening]:
    yield from weakened_keys(old, new)
    for name in old.endpoints | new.endpoints:
        if name in old.endpoints or is_built_in(name):
            was, now = (config.endpoints.get(name, Endpoint()) for config in (old, new))
            yield from weakened_keys(was, now, f"endpoints.{name}.")
    if old.rationale.pattern not in (None, new.rationale.pattern):
        yield Weakening("guard_loosened", "rationale.pattern", f"no longer asks for {old.rationale.pattern}")
    for value in _added(old.scan.allow, new.scan.allow):
        yield Weakening("scan_allowed", "scan.allow", f"now lets this value through: {value}")
    for key in ("presets", "fields", "patterns"):
        for item in _added(getattr(new.redaction, key), getattr(old.redaction, key)):
            yield Weakening("redaction_loosened", f"redaction.{key}", f"no longer redacts: {item}")
    if new.redaction.allow_remote > old.redaction.allow_remote:
        yield Weakening("redaction_loosened", "redaction.allow_remote", "was switched on")
    if new.activation.different_signer < old.activation.different_signer:
        yield Weakening("guard_loosened", "activation.different_signer", "was switched off")
    for model in sorted(old.prices.keys() | new.prices.keys()):
        if old.prices.get(model) != new.prices.get(model):
            yield Weakening("guard_loosened", f"prices.{model}", "changed, so a cost budget may allow more")
    if new.main_branch != old.main_branch:
        message = f"another branch's history is permanent now: {old.main_branch} → {new.main_branch}"
        yield Weakening("guard_loosened", "main_branch", message)


def _signers(path: str, old: str, new: str) -> Iterator[Weakening]:
    for line in _added(map(str.strip, old.splitlines()), map(str.strip, new.splitlines())):
        # A GPG key is a line "FINGERPRINT PRINCIPAL" and then its armour.
        first, _, rest = line.partition(" ")
        if rest and not first.startswith(("#", "-----")) and not first.endswith(":"):
            principal = first if path == layout.ALLOWED_SSH else rest
            yield Weakening("signer_added", principal, "may now sign versions")


def _former(old: FormerSigners, new: FormerSigners) -> Iterator[Weakening]:
    present = {key.fingerprint: key for key in new.signers}
    for was in old.signers:
        now = present.get(was.fingerprint)
        if now is None or (was.state, now.state) == ("revoked", "retired"):
            yield Weakening("guard_loosened", was.principal, f"is no longer {was.state}")
        elif now.state == "retired" and _added(was.tags, now.tags):
            yield Weakening("guard_loosened", was.principal, "is retired, but more of that key's tags stand")
        else:
            yield from weakened_keys(was, now, f"{was.principal} ")
