"""Adopting a template: a copy that owes nothing more to where it came from."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.audit.tags.states import Versions, open_version
from goldentool.audit.tags.trust import Trust, main_suite
from goldentool.authoring.rulesets import first_version
from goldentool.compare.schemas import Schemas
from goldentool.core import digest, layout
from goldentool.core.errors import GoldenError, faults_of
from goldentool.core.fixture import Dataset
from goldentool.core.layout import Subject
from goldentool.core.names import require_file_name
from goldentool.core.ruleset import Adoption
from goldentool.core.values import Json
from goldentool.git.repo import Repo, outside_environment
from goldentool.git.snapshot import Overlay
from goldentool.release.datasets import put_dataset
from goldentool.store.content import recorded_erasures
from goldentool.store.datasets import Datasets
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.shipped import shipped
from goldentool.store.suite import Suite
from goldentool.store.yaml.editing import update
from goldentool.store.yaml.writing import dump


class _Origin(NamedTuple):
    suite: Suite
    name: str
    label: str
    tag: str | None = None
    signer: str | None = None


def _tagged(project: Project, name: str, which: str, versions: Versions) -> _Origin:
    suite, number = open_version(project, name, which, versions)
    found = versions.one(number)
    return _Origin(suite, name, f"{name}@v{number}", found.tag, found.signer)


@contextmanager
def _open(project: Project, source: str, url: str | None) -> Iterator[_Origin]:
    name, _, which = source.partition("@")
    if which not in ("", "active") and not layout.parse_version(which):
        raise GoldenError(f"{source!r} is not TEMPLATE@vN")
    ours = {path.parent.name: path.parent for path in shipped("examples").glob("templates/*/ruleset.yaml")}
    if url:
        with tempfile.TemporaryDirectory(dir=project.state_folder("scratch")) as folder:
            Repo(os.getcwd(), outside_environment()).git.clone("--", url, folder, quiet=True, bare=True)
            other = Project(folder, outside_environment() | {"GIT_DIR": folder}, allow_bare=True)
            main = main_suite(other)
            yield _tagged(other, name, which or "active", Versions(other, name, [main], Trust.of(main)))
    elif (versions := Versions.here(project, name)).tags or name not in ours:
        if not versions.numbers():
            raise GoldenError(f"there is no template {name} here; goldentool ships {', '.join(sorted(ours))}")
        yield _tagged(project, name, which or "active", versions)
    elif which not in ("", "active", "v1"):
        raise GoldenError(f"goldentool ships only v1 of {name}")
    else:
        paths = (path.relative_to(ours[name]) for path in ours[name].rglob("*") if path.is_file())
        files = {f"{layout.folder(name)}/{path}": (ours[name] / path).read_bytes() for path in paths}
        yield _Origin(Suite(Overlay(project.at(None).snapshot, files)), name, f"{name}@v1")


def adopt(
    project: Project,
    name: str,
    source: str,
    url: str | None,
    target: dict[str, Json],
    sealed: bool,
    rationale: str | None,
) -> Written:
    with (
        _open(project, source, url) as origin,
        editing(project, rationale or f"Adopt {origin.label}.") as editor,
    ):
        version = first_version(editor, name)
        if not origin.suite.ruleset(origin.name).template:
            raise GoldenError(f"{origin.label} is not a template: its ruleset.yaml lacks `template: true`")
        ledger, home = Ledger(origin.suite), layout.folder(origin.name)
        public_url = url and re.sub(r"://[^/@]*@", "://", url)
        adoption = Adoption(origin.label, str(ledger.ruleset_digest(origin.name)), public_url, origin.tag)
        old_rules, subject = ruleset_subject(origin.name), ruleset_subject(name)
        rules = {
            k: v for k, v in origin.suite.value(old_rules.path).items() if k not in ("template", "patch")
        }
        rules |= {"version": version, "adopted_from": adoption.plain()}
        rules |= {"network": {"mode": "sealed"}} if sealed and "network" not in rules else {}
        rules = _with_contracts(editor, origin, name, rules | ({"target": target} if target else {}))
        text = update(origin.suite.read(old_rules.path), rules, subject.path)
        editor.change(subject, {subject.path: text}, "adopt")
        subjects = [s for s in ledger.survey(home) if ledger.holding(s).content and s != old_rules]
        editor.ledger.cover(s._replace(ruleset=name) for s in subjects)
        erased = editor.content.erased_runs | recorded_erasures(project, origin.suite)
        for old in subjects:
            if not old.is_fixture:
                _require_portable(old)
            new, paths = old._replace(ruleset=name), ledger.holding(old).content
            files = {new.home + path.removeprefix(home): origin.suite.read(path) for path in paths}
            if old.is_fixture:
                fixture = origin.suite.fixture(old)
                if (is_erased := erased & set(fixture.lineage)) or (url and fixture.vault):
                    why = "was erased" if is_erased else "is in the other repository's vault"
                    editor.written.warnings.append(f"{old.label} was left out: its content {why}")
                    continue
                path = new.home + origin.suite.fixture_path(old).removeprefix(home)
                files[path] = update(files[path], _adopted(editor, origin, old), path)
            editor.change(new, files, "adopt")
        if origin.signer:
            editor.written.notes.append(
                f"{origin.label} is signed by {origin.signer}, whom its repository allows."
            )
    return editor.written


def _require_portable(subject: Subject) -> None:
    """Another repository's tree can hold any name, `..` included."""
    with faults_of(subject.path):
        for part in subject.name.split("/"):
            require_file_name(part)


def _with_contracts(editor: Editor, origin: _Origin, name: str, rules: dict[str, Json]) -> dict[str, Json]:
    """A contract outside the template's folder comes along, with the files that it refers to."""
    home, schemas = layout.folder(origin.name) + "/", Schemas(origin.suite, origin.name)
    contract = dict(rules.get("contract", {}))
    copies = set()
    for side, source in contract.items():
        if isinstance(source, str):
            files = schemas.get(source).files
            path = origin.suite.beside(origin.name, source)
            is_inside = all(file.startswith(home) for file in files)
            contract[side] = path.removeprefix(home) if is_inside else f"contracts/{path}"
            copies |= set() if is_inside else files
    for path in sorted(copies):
        subject = Subject(name, f"contracts/{path}", False)
        editor.change(subject, {subject.path: origin.suite.read(path)}, "adopt")
    return rules | ({"contract": contract} if contract else {})


def _adopted(editor: Editor, origin: _Origin, subject: Subject) -> dict[str, Json]:
    """The fixture with its source noted, and its inline data turned into pinned versions."""
    value: dict[str, Json] = dict(origin.suite.value(origin.suite.fixture_path(subject)))
    datasets = {}
    for key, dataset in origin.suite.fixture(subject).datasets.items():
        data = Datasets(origin.suite).data(dataset)
        checksum = digest.of_value(data)
        pin = f"{key}@{origin.label.replace('@', '-')}-{checksum.partition(':')[2][:8]}"
        if Datasets(editor.pending()).path_of(pin) is None:
            put_dataset(editor, pin, ".yaml", dump(data))
        datasets[key] = Dataset(pin, checksum).plain()
    source = value.get("source", {}) | {"template": origin.label}
    return value | ({"datasets": datasets} if datasets else {}) | {"source": source}
