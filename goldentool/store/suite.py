"""The tracked files of one snapshot, as typed values."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from goldentool.core import layout
from goldentool.core.config import Config
from goldentool.core.errors import BadFile, GoldenError, faults_of
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Kind, Subject, VersionNumber
from goldentool.core.names import require_file_name
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json
from goldentool.core.versions import ActivationRequest
from goldentool.git.snapshot import Snapshot
from goldentool.store.yaml.reading import decode, parse_file
from goldentool.store.yaml.typed import convert

T = TypeVar("T")


class Suite:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._rulesets: dict[str, RulesetFile] = {}
        self._fixture_paths: dict[str, dict[str, str]] = {}
        self._last: tuple[str, bytes, Json] = ("", b"", None)

    def has(self, path: str) -> bool:
        return self.snapshot.read(path) is not None

    def read(self, path: str) -> bytes:
        last = self._last
        data = last[1] if last[0] == path else self.snapshot.read(path)
        if data is None:
            raise BadFile(path, "no such file")
        return data

    def text(self, path: str) -> str:
        return decode(self.read(path), path).replace("\r\n", "\n")

    def _parsed(self, path: str) -> tuple[bytes, Json]:
        # A file is often hashed, scanned and validated in a row.
        last = self._last
        if last[0] != path:
            data = self.read(path)
            last = self._last = path, data, parse_file(data, path)
        return last[1:]

    def value(self, path: str) -> Json:
        return self._parsed(path)[1]

    def load(self, path: str, model: type[T]) -> T:
        data, value = self._parsed(path)
        return convert(value, model, path, data)

    def load_optional(self, path: str, model: type[T]) -> T | None:
        return self.load(path, model) if self.has(path) else None

    @cached_property
    def config(self) -> Config:
        if not self.has(layout.CONFIG):
            self._refuse_misspelt(layout.CONFIG)
            raise GoldenError(f"there is no {layout.CONFIG} here; start with: goldentool init")
        value = self.value(layout.CONFIG)
        if isinstance(value, dict) and "format" in value:
            # A newer format's keys are unknown here, and the format is the cause to name.
            convert({"format": value["format"]}, Config, layout.CONFIG)
        return self.load(layout.CONFIG, Config)

    @cached_property
    def rationale_pattern(self) -> str | None:
        with suppress(GoldenError):  # A bad configuration is reported as its own fault.
            return self.config.rationale.pattern if self.has(layout.CONFIG) else None
        return None

    def _refuse_misspelt(self, missing: str) -> None:
        folder, _, name = missing.rpartition("/")
        for path in self.snapshot.files(folder):
            if path.lower().replace(".yml", ".yaml") == missing.lower():
                raise BadFile(path, f"rename it to {name}")

    def require_config(self) -> Config:
        return self.config

    def has_ruleset(self, name: str) -> bool:
        return name in self._rulesets or self.has(layout.ruleset_file(name))

    def ruleset_names(self) -> list[str]:
        names = self.snapshot.folders(layout.RULESETS)
        # A folder of fixtures that has lost its ruleset.yaml is a fault to report, not one to skip.
        return [name for name in names if self.has_ruleset(name) or self.fixture_paths(name)]

    def ruleset(self, name: str) -> RulesetFile:
        if name not in self._rulesets:
            if not self.has_ruleset(name):
                self._refuse_misspelt(layout.ruleset_file(name))
                known = ", ".join(filter(self.has_ruleset, self.snapshot.folders(layout.RULESETS)))
                raise GoldenError(
                    f"there is no ruleset {name!r} ({layout.ruleset_file(name)}); "
                    + (f"there are: {known}" if known else f"make it with: goldentool new {name}")
                )
            self._rulesets[name] = self.load(layout.ruleset_file(name), RulesetFile)
        return self._rulesets[name]

    def with_ruleset(self, name: str, file: RulesetFile) -> "Suite":
        """The same files, as if this one's ruleset.yaml said otherwise."""
        varied = Suite(self.snapshot)
        varied._rulesets[name] = file
        return varied

    def fixture_paths(self, ruleset: str) -> dict[str, str]:
        """{id: path}, in the order of the ids."""
        if ruleset not in self._fixture_paths:
            found: dict[str, str] = {}
            for path in self.snapshot.files(f"{layout.folder(ruleset)}/fixtures"):
                role = layout.classify(path)
                if role and role.kind is Kind.STRAY:
                    raise BadFile(path, layout.stray_cause(path))
                if role and role.subject and role.kind is Kind.FIXTURE:
                    if role.subject.name in found:
                        raise BadFile(path, f"has the same id as {found[role.subject.name]}")
                    found[role.subject.name] = path
            self._fixture_paths[ruleset] = dict(sorted(found.items()))
        return self._fixture_paths[ruleset]

    def fixtures_by_name(self, ruleset: str) -> list[Subject]:
        """By the files' names alone, so that a bad file does not stand in the way."""
        roles = layout.roles_of(self.snapshot.files(f"{layout.folder(ruleset)}/fixtures")).values()
        return [role.subject for role in roles if role.subject and role.kind is Kind.FIXTURE]

    def fixture_path(self, subject: Subject) -> str:
        listed = self._fixture_paths.get(subject.ruleset, {}).get(subject.name)
        path = listed or next((p for p in subject.spellings if self.has(p)), None)
        if path is None:
            raise GoldenError(f"there is no fixture {subject.label}")
        return path

    def fixture(self, subject: Subject) -> FixtureFile:
        return self.load(self.fixture_path(subject), FixtureFile)

    def beside(self, ruleset: str, reference: str) -> str:
        """A path as a ruleset writes it: relative to its folder, or /from/the/repository/root."""
        start = "" if reference.startswith("/") else layout.folder(ruleset)
        path = posixpath.normpath(posixpath.join(start, reference.lstrip("/")))
        if path.split("/")[0] in ("..", ".git") or "\0" in path:
            raise BadFile(layout.ruleset_file(ruleset), f"{reference!r} leads outside the repository")
        return path

    def request(self, ruleset: str, version: VersionNumber) -> ActivationRequest | None:
        return self.load_optional(layout.request_file(ruleset, version), ActivationRequest)

    def requested_versions(self, ruleset: str) -> list[VersionNumber]:
        paths = self.snapshot.files(f"{layout.folder(ruleset)}/versions")
        return sorted({version for path in paths if (version := layout.version_of(path))})

    def lock(self, ruleset: str) -> ActivationRequest | None:
        """The request that locks the ruleset's present version, if there is one."""
        request = self.request(ruleset, self.ruleset(ruleset).number)
        return request if request and request.gate == "passed" else None


class RulesetFolder:
    """The files that a ruleset names."""

    def __init__(self, suite: Suite, ruleset: str) -> None:
        self.suite, self.ruleset = suite, ruleset

    def path(self, reference: str) -> str:
        return self.suite.beside(self.ruleset, reference)

    def text(self, reference: str) -> str:
        return self.suite.text(self.path(reference))

    def value(self, reference: str) -> Json:
        return self.suite.value(self.path(reference))

    def named(self, folder: str, name: str, model: type[T]) -> T:
        """A judge, a critic, an embedding model or a calibration."""
        with faults_of(layout.ruleset_file(self.ruleset)):
            require_file_name(name)
        return self.suite.load(f"{layout.folder(self.ruleset)}/{folder}/{name}.yaml", model)


def main_branch(suites: Iterable[Suite]) -> str:
    """The first usable configuration says. Put the base first, or a change could name another branch."""
    for suite in suites:
        with suppress(GoldenError):
            return suite.config.main_branch
    return "main"
