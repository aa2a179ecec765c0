"""Fixtures and rulesets that lie where nothing reads them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from goldentool.core import layout
from goldentool.core.doubts import Doubt, Misgiving
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind
from goldentool.store.suite import Suite

# These and a ruleset's areas hold nearly all of a suite's files, and are too large to search each time.
_TOP_AREAS = ("rulesets", "audit", "datasets", "erasures")


def all_misplaced(suite: Suite) -> list[Misgiving]:
    names = suite.snapshot.names
    places = [f"{layout.ROOT}/{name}" for name in names(layout.ROOT) if name not in _TOP_AREAS]
    for home in map(layout.folder, names(layout.RULESETS)):
        inside = names(home)
        places += (
            [f"{home}/{name}" for name in inside if name not in layout.RULESET_AREAS] if inside else [home]
        )
    try:
        return list(misplaced(suite, suite.snapshot.files(*places)))
    except GoldenError:
        return []  # A link in the place of a folder is the guard's to report.


def misplaced(suite: Suite, paths: Iterable[str]) -> Iterator[Misgiving]:
    for path in paths:
        if path.startswith(layout.ROOT + "/") and path.lower().endswith(layout.PARSED) and "/." not in path:
            role = layout.classify(path)
            is_unread = role is None or (role.kind in (Kind.FILE, Kind.STRAY) and role.ruleset)
            with suppress(GoldenError):
                if is_unread and (doubt := _doubt(suite, path, role.ruleset if role else "")):
                    yield Misgiving.of(path, "", doubt)


def _doubt(suite: Suite, path: str, ruleset: str) -> Doubt | None:
    data = suite.read(path)
    if path == layout.ruleset_file(ruleset) or not (b"input" in data or b"version" in data):
        return None
    value, folders = suite.value(path), path.lower().split("/")[1:-1]
    first = value[0] if isinstance(value, list) and value else value
    keys = first.keys() if isinstance(first, dict) else set()
    if "input" in keys and (keys & {"expect", "checks"} or {"fixture", "fixtures"} & {*folders}):
        known = list(filter(suite.has_ruleset, suite.snapshot.names(layout.RULESETS)))
        likely = [ruleset] if ruleset else [name for name in known if name in folders or len(known) == 1]
        home = layout.folder(likely[0] if likely else "RULESET")
        return Doubt("a fixture in this place is never run", f"to put it in {home}/fixtures/")
    if "version" in keys and keys & {"target", "checks", "compare", "contract"}:
        return Doubt("a ruleset in this place is never read", layout.ruleset_file(ruleset or "RULESET"))
    return None
