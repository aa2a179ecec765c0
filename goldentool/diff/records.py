"""Erasures, activation requests and the audit trail itself."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.audit import Erasure, is_blank
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind, Role, Subject, stray_cause
from goldentool.core.values import equal
from goldentool.core.versions import ActivationRequest
from goldentool.diff.changes import FieldChange, Reason, SubjectChange, Weakening
from goldentool.diff.content import file_differences
from goldentool.store.suite import Suite

# A change, and the fixture that it is about, if there is one.
_Found: TypeAlias = tuple[Subject | None, SubjectChange]


def record_changes(path: str, role: Role, old: Suite, new: Suite) -> Iterator[_Found]:
    change = SubjectChange(subject=path, kind=role.kind.value, action="added", file=path)
    try:
        was, now = old.snapshot.read(path), new.snapshot.read(path)
        if role.kind is Kind.STRAY:
            if now is not None and now != was:
                yield None, replace(change, differences=[FieldChange("file", "", note=stray_cause(path))])
        elif was is not None:
            if now is None or (was != now and not equal(old.value(path), new.value(path))):
                yield role.subject, _rewritten(change, role, old, new if now is not None else None)
        elif now is not None and role.kind is Kind.ERASURE:
            yield from _erasure(change, new.load(path, Erasure))
        elif now is not None and role.kind is Kind.REQUEST:
            yield None, _request(change, new.load(path, ActivationRequest))
        elif now is not None and role.kind is Kind.TAG_NOTE:
            yield None, replace(change, differences=file_differences(UNSET, new.value(path)))
    except GoldenError as error:
        yield role.subject, replace(change, action="changed", problem=str(error))


def _rewritten(change: SubjectChange, role: Role, old: Suite, new: Suite | None) -> SubjectChange:
    how = "rewritten" if new else "deleted"
    return replace(
        change,
        action="changed" if new else "deleted",
        weakened=[Weakening("history_rewritten", "", f"{role.kind.value} {how}")],
        differences=file_differences(old.value(change.file), new.value(change.file)) if new else [],
    )


def _explained(change: SubjectChange, record: Erasure | ActivationRequest) -> SubjectChange:
    if is_blank(record.rationale):
        return replace(change, unexplained=True)
    return replace(change, reasons=[Reason(record.rationale, record.author, record.time)])


def _erasure(change: SubjectChange, erasure: Erasure) -> Iterator[_Found]:
    run = FieldChange("file", "erased run", new=erasure.run)
    change = _explained(replace(change, differences=[run]), erasure)
    if not erasure.fixtures:
        yield None, change
    lost = [Weakening("erased", "", "fixture erased: it no longer runs")]
    erased = replace(change, kind="fixture", action="erased", weakened=lost)
    for label in erasure.fixtures:
        yield Subject.of(label), replace(erased, subject=label)


def _request(change: SubjectChange, request: ActivationRequest) -> SubjectChange:
    facts = {
        "gate": request.gate,
        "results": dict(Counter(evidence.status for evidence in request.results.values())),
        "expectations": request.expectations,
        "drifted": sorted(request.drift),
        "models": request.models,
        "digest": request.digest,
    }
    differences = [FieldChange("file", name, new=value) for name, value in facts.items() if value]
    subject = f"{request.ruleset}@v{request.number}"
    return _explained(replace(change, subject=subject, differences=differences), request)
