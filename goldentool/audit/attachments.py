"""Where a fixture's documents and recording are kept: beside it, or in the vault if it came from a run."""

from collections.abc import Mapping

from goldentool.core.errors import GoldenError, Refused
from goldentool.core.fixture import RECORDING, SEALED, FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.names import fold, require_file_name
from goldentool.core.recording import Call, Recording
from goldentool.core.values import Json, equal
from goldentool.store.content import Content
from goldentool.store.yaml.writing import dump

Parts = Mapping[str, bytes | None]


def listing(value: dict[str, Json], documents: Parts) -> dict[str, Json]:
    """The fixture with these documents named in it, less those that are given as None."""
    if not documents:
        return dict(value)
    for name in documents:
        require_file_name(name)
    names = dict.fromkeys([*value.get("documents", []), *documents])
    kept = [name for name in names if documents.get(name, b"") is not None]
    if len(set(map(fold, kept))) < len(kept):
        raise GoldenError(f"two documents differ only in letter case or Unicode form: {', '.join(kept)}")
    others = {key: item for key, item in value.items() if key != "documents"}
    return others | ({"documents": kept} if kept else {})


def parts_of(documents: Parts, calls: list[Call] | None) -> Parts:
    parts = {f"documents/{name}": data for name, data in documents.items()}
    if calls is not None:
        parts[RECORDING] = dump(Recording.fold(calls).plain()) if calls else None
    return parts


def as_files(subject: Subject, parts: Parts) -> Parts:
    paths = {name: f"{subject.documents}/{name.partition('/')[2]}" for name in parts}
    return {subject.recording if name == RECORDING else paths[name]: data for name, data in parts.items()}


def into_vault(
    content: Content, value: dict[str, Json], fixture: FixtureFile, parts: Parts, seal: bool, first: bool
) -> dict[str, Json]:
    """Store the parts, and return the fixture as it is tracked."""
    value, parts = dict(value), dict(parts)
    if seal:
        hidden = {key: value.pop(key) for key in ("input", "expect") if key in value}
        if hidden and not equal(hidden, content.sealed_part(fixture)):
            parts[SEALED] = dump(hidden)
    digests = {name: item for name, item in fixture.vault.items() if parts.get(name, b"") is not None}
    if new := {name: data for name, data in parts.items() if data is not None}:
        if run := content.erased_run(fixture):
            raise Refused(f"the run {run} was erased, so nothing that derives from it is stored again")
        digests |= content.vault.put(fixture.lineage, new, first)
    source = {key: item for key, item in value["source"].items() if key != "vault"}
    return value | {"source": source | ({"vault": digests} if digests else {})}
