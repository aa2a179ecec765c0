"""Names that become files or git refs, and must work as such on every system."""

import re
from collections.abc import Iterable

from goldentool.core.errors import BadName

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*]')
_RESERVED = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)
_RULESET = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def require_file_name(name: str) -> None:
    """Raise BadName unless this is one portable file name."""
    if odd := _FORBIDDEN.search(name):
        cause = f"it holds {odd[0]!r}"
    elif not name or name[0] in ". " or name[-1] in ". ":
        cause = "it is empty, or starts or ends with a dot or a space"
    elif _RESERVED.fullmatch(name):
        cause = "Windows reserves it"
    elif len(name.encode(errors="replace")) > 200:
        cause = "it is over 200 bytes long"
    else:
        return
    raise BadName(f"{name!r} is not a portable file name: {cause}")


def require_id(fixture_id: str) -> None:
    for part in fixture_id.split("/"):
        require_file_name(part)
        if part.startswith("_"):
            raise BadName(f"{fixture_id!r} cannot be an id: names that start with _ are reserved")


def require_ruleset_name(name: str) -> None:
    require_file_name(name)
    if not _RULESET.fullmatch(name) or ".." in name or name.endswith(".lock"):
        raise BadName(f"{name!r} cannot name a ruleset: use letters, digits, '-', '_' and single dots")


def fold(name: str) -> str:
    """What a file system that ignores case and Unicode form sees."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).casefold()


def clashes(ids: Iterable[str]) -> dict[str, str]:
    """The ids that cannot stand beside another, each with the reason."""
    found: dict[str, str] = {}
    owners: dict[str, tuple[str, str]] = {}
    for fixture_id in ids:
        parts = fixture_id.split("/")
        for depth in range(1, len(parts) + 1):
            prefix = "/".join(parts[:depth])
            spelling, owner = owners.setdefault(fold(prefix), (prefix, fixture_id))
            if owner == fixture_id:
                continue
            if spelling != prefix:
                cause = "differ only in letter case or Unicode form"
            elif prefix in (owner, fixture_id):
                cause = "clash: one is the other's folder"
            else:
                continue
            found[owner] = found[fixture_id] = f"the ids {owner!r} and {fixture_id!r} {cause}"
    return found


def require_pin(pin: str) -> None:
    name, _, version = pin.partition("@")
    if version.lower() in ("", "latest", "active", "head", "*"):
        raise BadName(f"{pin!r} floats; pin one version, as NAME@VERSION")
    require_file_name(name)
    require_file_name(version)
