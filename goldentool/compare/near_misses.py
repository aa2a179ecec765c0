"""The name or the path that was probably meant, where the written one finds nothing."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial

from goldentool.compare.tool_names import is_named_as_change, is_named_as_lookup, name_parts
from goldentool.core.paths import find, format_step
from goldentool.core.values import Json, as_text, equal, nodes, shared_ends

_NAMESPACE = re.compile(r".*(?:__|[./:])")
_NAME_STEP = re.compile(r"(\.\.?)([A-Za-z_]\w*)")


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@lru_cache(maxsize=4096)
def is_slip(written: str, real: str) -> bool:
    """The same but for case, separators, or one letter. Names that differ in a digit are two names."""
    a, b = _squeezed(written), _squeezed(real)
    if a == b:
        return bool(a)
    if max(len(a), len(b)) < 5 or re.findall(r"\d+", a) != re.findall(r"\d+", b):
        return False
    start = shared_ends(a, b)[0]
    a, b = a[start:], b[start:]
    if a[1:] == b[1:]:
        # A letter makes another word of a short one, as with get and set.
        own = set(name_parts(written)) - set(name_parts(real))
        return all(len(word) > 4 for word in own) and start > 0
    return a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def meant_key(written: str, real: Iterable[str]) -> str | None:
    real = set(real)
    return None if written in real else min((key for key in real if is_slip(written, key)), default=None)


@lru_cache(maxsize=1024)
def meant_tool(written: str, real: frozenset[str]) -> str | None:
    if any(name == written or fnmatchcase(name, written) for name in real):
        return None
    return min((name for name in real if _is_tools_slip(written, name)), default=None)


def _is_tools_slip(written: str, real: str) -> bool:
    if re.search(r"[*?\[]", written):
        glob = written.lower().replace(".*", "*").replace("-", "_").strip("^$")
        return any(fnmatchcase(name.lower().replace("-", "_"), glob) for name in (real, _bare(real)))
    if len(listed := re.split(r"\s*[,|]\s*", written)) > 1:
        return real in listed
    if is_slip(_bare(written), real) or is_slip(written, _bare(real)) or is_slip(written, real):
        return True
    own, other = name_parts(written), name_parts(real)
    if re.findall(r"\d+", written) != re.findall(r"\d+", real) or not own:
        return False
    # `refund` for `issue_refund`, but not for `get_refund`.
    is_alike = all(kind(written) == kind(real) for kind in (is_named_as_lookup, is_named_as_change))
    is_shortened = len(own) == 1 and len(other) == 2 and own[0] in other and is_alike
    return sorted(own) == sorted(other) or is_shortened


def _bare(name: str) -> str:
    return _NAMESPACE.sub("", name)


def finds(path: str, values: Iterable[Json]) -> bool:
    return any(map(partial(find, path), values))


def meant_path(path: str, values: Sequence[Json]) -> str | None:
    """The path with its first step mended that finds nothing in these values, if that step is a slip."""
    if not values or re.search(r"[?'\"]", path) or finds(path, values):
        return None
    step = next((step for step in _NAME_STEP.finditer(path) if not finds(path[: step.end()], values)), None)
    if step is None:
        return None
    before, after = path[: step.start()], path[step.end() :]
    parents = [node for value in values for _, node in find(before, value)]
    if step[1] == "..":
        parents = [node for parent in parents for _, node in nodes(parent)]
    if key := meant_key(step[2], (key for node in parents if isinstance(node, dict) for key in node)):
        name = format_step(key)
        return before + (".." + name.removeprefix(".") if step[1] == ".." else name) + after
    if parents and all(isinstance(node, list) for node in parents) and step[1] == ".":
        return f"{before}[*]{step[0]}{after}"
    return "$" + after if path[: step.end()] == "$.output" else None


def in_another_type(written: Json, real: Iterable[Json]) -> list[Json]:
    """The value that reads the same and is not equal, as "7" is to 7, unless an equal one is there too."""
    alike = [value for value in real if as_text(value) == as_text(written)]
    return [] if any(equal(value, written) for value in alike) else alike[:1]
