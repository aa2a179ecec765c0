"""Permanent records: whether one is well formed, and whether it was rewritten."""

from contextlib import suppress

from msgspec.structs import replace

from goldentool.core import layout
from goldentool.core.audit import Entry, Erasure, Tombstone, is_blank
from goldentool.core.errors import BadFile
from goldentool.core.layout import Kind, Role
from goldentool.core.record import Record
from goldentool.core.values import equal
from goldentool.core.versions import ActivationRequest, TagNote
from goldentool.store.suite import Suite
from goldentool.store.yaml.reading import parse_file

_MODELS: dict[Kind, type[Record]] = {
    Kind.ENTRY: Entry,
    Kind.TOMBSTONE: Tombstone,
    Kind.REQUEST: ActivationRequest,
    Kind.TAG_NOTE: TagNote,
    Kind.ERASURE: Erasure,
}


def load_record(suite: Suite, path: str, role: Role) -> Record:
    if role.kind is Kind.STRAY:
        raise BadFile(path, layout.stray_cause(path))
    record = suite.load(path, _MODELS[role.kind])
    if isinstance(record, Erasure) and is_blank(record.rationale):
        raise BadFile(path, "has a blank rationale")
    if isinstance(record, Erasure) and not path.endswith(f"/{record.run}.yaml"):
        raise BadFile(path, f"is the erasure record of another run, {record.run}")
    if isinstance(record, ActivationRequest | TagNote) and record.number != layout.version_of(path):
        raise BadFile(path, f"is about another version, v{record.number}")
    if isinstance(record, ActivationRequest) and record.ruleset != role.ruleset:
        raise BadFile(path, f"is about another ruleset, {record.ruleset}")
    if isinstance(record, Entry) and (
        not path.endswith(f"/{record.id}.yaml") or (role.subject and record.subject != role.subject.label)
    ):
        raise BadFile(path, "is an entry that was written elsewhere")
    return record


def is_rewritten(published: Suite, now: Suite, path: str, role: Role) -> bool:
    """Reformatting changes nothing. A faulty record may be mended, or it would fail `verify` for ever."""
    try:
        new = now.snapshot.read(path)
    except BadFile:
        new = b""
    try:
        old = published.read(path)
        if old == new:
            return False
        record = None if role.kind is Kind.DATASET else load_record(published, path, role)
    except BadFile:
        return new is None and role.kind is Kind.ERASURE
    if new is not None and path.endswith(layout.PARSED):
        with suppress(BadFile):
            if isinstance(record, Entry) and is_blank(record.rationale):
                return replace(now.load(path, Entry), rationale=record.rationale) != record
            return not equal(parse_file(old, path), parse_file(new, path))
    return True
