"""Where each thing lives in the user's repository, and what a path there is."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

ROOT = "golden"
CONFIG = f"{ROOT}/goldentool.yaml"
RULESETS = f"{ROOT}/rulesets"
DATASETS = f"{ROOT}/datasets"
ERASURES = f"{ROOT}/erasures"
ALLOWED_SSH = f"{ROOT}/allowed_signers"
ALLOWED_GPG = f"{ROOT}/allowed_gpg_keys"
FORMER_SIGNERS = f"{ROOT}/former_signers.yaml"
PARSED = (".yaml", ".yml", ".json")  # the endings of files that are read as values
RULESET_AREAS = ("fixtures", "recordings", "documents", "audit", "tombstones", "versions")
_TOP_FILES = (CONFIG, ALLOWED_SSH, ALLOWED_GPG, FORMER_SIGNERS)


class VersionNumber(NamedTuple):
    """v2 is (2, 0), and v1.1 is (1, 1): a patch never outranks a later version."""

    version: int
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.version}.{self.patch}" if self.patch else str(self.version)


def parse_version(text: str) -> VersionNumber | None:
    """vN or vN.M, each in its one spelling."""
    parts = text[1:].split(".")
    is_number = all(part.isascii() and part.isdigit() and part[0] != "0" for part in parts)
    return VersionNumber(*map(int, parts)) if text.startswith("v") and is_number and len(parts) < 3 else None


def folder(ruleset: str) -> str:
    return f"{RULESETS}/{ruleset}"


def ruleset_file(ruleset: str) -> str:
    return f"{RULESETS}/{ruleset}/ruleset.yaml"


def request_file(ruleset: str, version: VersionNumber) -> str:
    return f"{RULESETS}/{ruleset}/versions/v{version}.yaml"


def tag_note_file(ruleset: str, version: VersionNumber) -> str:
    return f"{RULESETS}/{ruleset}/versions/v{version}.tag.yaml"


def suite_name(prefix: str) -> str:
    """A subfolder as one part of a tag's name. No two folders share one: a/b is a+b, and a+b is a%2Bb."""
    escaped = re.sub(
        rb"[^\w./-]|\.(?=\.|lock\Z)", lambda found: b"%%%02X" % found[0][0], os.fsencode(prefix[:-1])
    )
    return escaped.decode().replace("/", "+")


def tags_of(prefix: str) -> str:
    """How the names of a suite's tags start. No ruleset's name has an @, so none is the top's."""
    return f"{ROOT}/@{suite_name(prefix)}/" if prefix else f"{ROOT}/"


def prefix_of_tag(name: str) -> str:
    part = name.removeprefix(f"{ROOT}/").partition("/")[0]
    folder = re.sub(
        rb"%([0-9A-F]{2})", lambda found: bytes([int(found[1], 16)]), os.fsencode(part.replace("+", "/"))
    )
    return os.fsdecode(folder[1:]) + "/" if part.startswith("@") else ""


class Subject(NamedTuple):
    """What an audit entry is about: a fixture with its documents and recordings, or one other file.

    `name` is the fixture's id, or the file's path below `home`. `ruleset` is empty outside any.
    """

    ruleset: str
    name: str
    is_fixture: bool = True

    @classmethod
    def of(cls, label: str) -> "Subject":
        """The fixture RULESET/ID."""
        ruleset, _, name = label.partition("/")
        return cls(ruleset, name)

    @property
    def is_dataset(self) -> bool:
        return not self.ruleset and self.name.startswith("datasets/")

    @property
    def home(self) -> str:
        return folder(self.ruleset) if self.ruleset else ROOT

    @property
    def label(self) -> str:
        return f"{self.ruleset}/{self.name}" if self.is_fixture else self.path

    @property
    def path(self) -> str:
        return f"{self.home}/fixtures/{self.name}.yaml" if self.is_fixture else f"{self.home}/{self.name}"

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.path, f"{self.home}/fixtures/{self.name}.yml") if self.is_fixture else (self.path,)

    @property
    def documents(self) -> str:
        return f"{self.home}/documents/{self.name}"

    @property
    def recording(self) -> str:
        return f"{self.home}/recordings/{self.name}.yaml"

    @property
    def audit(self) -> str:
        return f"{self.home}/audit/{'_files/' if self.ruleset and not self.is_fixture else ''}{self.name}"

    @property
    def tombstones(self) -> str:
        return f"{self.home}/tombstones/{self.name}"

    def counterpart(self, path: str, other: "Subject") -> str:
        """Where a part of this fixture belongs in another."""
        if path in self.spellings:
            return other.spellings[self.spellings.index(path)]
        return other.recording if path == self.recording else f"{other.documents}/{path.rpartition('/')[2]}"

    def entry_file(self, entry_id: str) -> str:
        return f"{self.audit}/{entry_id}.yaml"

    def needs_entry(self, has_entries: bool) -> bool:
        """A dataset version may be put in place by hand: it decides nothing until a fixture pins it."""
        return has_entries or not self.is_dataset

    @property
    def places(self) -> tuple[str, ...]:
        """Every file or folder that can hold a part of the subject or of its history."""
        if not self.is_fixture:
            return self.path, self.audit
        return *self.spellings, self.documents, self.recording, self.audit, self.tombstones


class Kind(Enum):
    FIXTURE = "fixture"
    DOCUMENT = "document"
    RECORDING = "recording"
    FILE = "file"
    DATASET = "dataset version"
    ENTRY = "audit entry"
    TOMBSTONE = "tombstone"
    REQUEST = "activation request"
    TAG_NOTE = "record of a tag"
    ERASURE = "erasure record"
    STRAY = "stray file"


CONTENT = frozenset({Kind.FIXTURE, Kind.DOCUMENT, Kind.RECORDING, Kind.FILE, Kind.DATASET})
PERMANENT = frozenset({Kind.ENTRY, Kind.TOMBSTONE, Kind.REQUEST, Kind.TAG_NOTE, Kind.ERASURE, Kind.DATASET})


class Role(NamedTuple):
    kind: Kind
    subject: Subject | None = None
    ruleset: str = ""


def classify(path: str) -> Role | None:
    """None for a file that is none of goldentool's business."""
    directory, _, name = path.rpartition("/")
    is_litter = name.startswith(".") or name.endswith(("~", ".orig", ".rej")) or "/__pycache__/" in path
    if is_litter or not path.startswith(ROOT + "/"):
        return None
    area, _, rest = path.removeprefix(ROOT + "/").partition("/")
    if path in _TOP_FILES:
        return Role(Kind.FILE, Subject("", area, False))
    if area == "rulesets" and "/" in rest:
        ruleset, _, inner = rest.partition("/")
        kind, subject = _in_ruleset(ruleset, inner)
        return Role(kind, subject, ruleset)
    if area == "audit" and "/" in rest and name.endswith(".yaml"):
        return Role(Kind.ENTRY, Subject("", directory.removeprefix(f"{ROOT}/audit/"), False))
    if area == "datasets" and rest.count("/") == 1:
        return Role(Kind.DATASET, Subject("", f"datasets/{rest}", False))
    if area == "erasures" and rest == name and name.endswith(".yaml"):
        return Role(Kind.ERASURE)
    return None


def _in_ruleset(ruleset: str, inner: str) -> tuple[Kind, Subject | None]:
    area, _, rest = inner.partition("/")
    owner, _, name = rest.rpartition("/")
    stem, _, extension = rest.rpartition(".")
    if area == "fixtures" and extension in ("yaml", "yml"):
        return Kind.FIXTURE, Subject(ruleset, stem)
    if area == "recordings" and extension == "yaml":
        return Kind.RECORDING, Subject(ruleset, stem)
    if area == "documents" and owner:
        return Kind.DOCUMENT, Subject(ruleset, owner)
    if area == "audit" and owner and extension == "yaml":
        is_file = owner.startswith("_files/")
        return Kind.ENTRY, Subject(ruleset, owner.removeprefix("_files/"), not is_file)
    if area == "tombstones" and owner and extension == "yaml":
        return Kind.TOMBSTONE, Subject(ruleset, owner)
    if area == "versions" and not owner and version_of(name):
        return Kind.TAG_NOTE if name.endswith(".tag.yaml") else Kind.REQUEST, None
    misplaced = area.lower() in ("fixture", "fixtures") and extension in ("yaml", "yml")
    if (area in RULESET_AREAS and extension != "md") or misplaced or inner == "ruleset.yml":
        return Kind.STRAY, None
    return Kind.FILE, Subject(ruleset, inner, False)


def version_of(path: str) -> VersionNumber | None:
    """The number of versions/vN.yaml or versions/vN.tag.yaml."""
    name = path.rpartition("/")[2]
    return parse_version(name.removesuffix(".yaml").removesuffix(".tag")) if name.endswith(".yaml") else None


def stray_cause(path: str) -> str:
    if path.endswith("/ruleset.yml"):
        return "rename it to ruleset.yaml"
    return (
        "goldentool would never read this file: a fixture is fixtures/ID.yaml or .yml, a recording is "
        "recordings/ID.yaml, and documents go in documents/ID/"
    )


def subjects_of(paths: Iterable[str]) -> set[Subject]:
    return {role.subject for role in roles_of(paths).values() if role.subject}


def roles_of(paths: Iterable[str]) -> dict[str, Role]:
    return {path: role for path in paths if (role := classify(path))}
