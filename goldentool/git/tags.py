"""Tag objects, read as they are stored."""

import re
from typing import NamedTuple

from goldentool.git.repo import Repo
from goldentool.git.snapshot import Objects

_SIGNATURE = re.compile(rb"^-----BEGIN (?:SSH SIGNATURE|PGP SIGNATURE|SIGNED MESSAGE)-----", re.MULTILINE)


class Tag(NamedTuple):
    """`own_name` is the name inside the object, which the signature covers. A lightweight tag has none."""

    name: str
    oid: str
    own_name: str | None = None
    commit: str | None = None
    seconds: int = 0
    payload: bytes = b""
    signature: bytes = b""


def read_tag(objects: Objects, name: str, oid: str) -> Tag:
    found = objects.find(oid, name)
    if found is None or found.kind != "tag":
        return Tag(name, oid)
    data = found.data
    lines = data.partition(b"\n\n")[0].decode(errors="replace").splitlines()
    header = dict(line.partition(" ")[::2] for line in reversed(lines))
    when = re.search(r"> (\d{1,11}) [-+]\d+$", header.get("tagger", ""))
    split = max((match.start() for match in _SIGNATURE.finditer(data)), default=len(data))
    commit = header.get("object") if header.get("type") == "commit" else None
    seconds = int(when[1]) if when else 0
    return Tag(name, oid, header.get("tag", ""), commit, seconds, data[:split], data[split:])


def tag_ids(repo: Repo, prefix: str) -> dict[str, str]:
    """The tags of suites in subfolders are below those of the top, and are not among them."""
    listing = repo.text("for-each-ref", "--format=%(refname:strip=2) %(objectname)", f"refs/tags/{prefix}")
    tags = map(str.split, listing.splitlines())
    return {name: oid for name, oid in tags if not name.startswith(f"{prefix}@")}


def list_tags(objects: Objects, prefix: str) -> dict[str, Tag]:
    return {name: read_tag(objects, name, oid) for name, oid in tag_ids(objects.repo, prefix).items()}
