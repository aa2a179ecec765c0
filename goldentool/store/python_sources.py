"""The project's Python modules, found and read as text. Nothing here imports or runs one."""

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from goldentool.core.errors import BadFile
from goldentool.store.suite import Suite

_IMPORT_LINE = re.compile(rb"^[ \t]*((?:import|from)\s.*)", re.MULTILINE)


class SourceModule(NamedTuple):
    name: str
    path: str

    @property
    def package(self) -> str:
        return self.name if self.path.endswith("/__init__.py") else self.name.rpartition(".")[0]


class PythonSources:
    """`roots` are the folders that an import searches, in order."""

    def __init__(self, suite: Suite, roots: Sequence[str]) -> None:
        self._suite, self._roots = suite, roots
        self._found: dict[str, SourceModule | None] = {}

    def find(self, name: str) -> SourceModule | None:
        if name not in self._found:
            # Only the first root comes before the standard library.
            roots = self._roots[:1] if name.partition(".")[0] in sys.stdlib_module_names else self._roots
            stems = (posixpath.join(root, *name.split(".")) for root in roots if name)
            paths = (path for stem in stems for path in (f"{stem}/__init__.py", f"{stem}.py"))
            path = next((path for path in paths if source_at(self._suite, path) is not None), None)
            self._found[name] = SourceModule(name, path) if path else None
        return self._found[name]

    def loaded_by(self, name: str) -> list[SourceModule]:
        """The module, and the packages that are run on the way to it."""
        parts = name.split(".")
        return list(filter(None, (self.find(".".join(parts[:depth])) for depth in range(1, len(parts) + 1))))

    def imported_by(self, module: SourceModule) -> Iterator[SourceModule]:
        for node in _imports(source_at(self._suite, module.path) or b""):
            parent = f"{_origin(node, module)}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield from self.loaded_by((parent + alias.name).strip(".*"))

    def closure(self, modules: Iterable[SourceModule]) -> set[str]:
        """The paths of these and of all that they import."""
        paths, waiting = set(), list(modules)
        while waiting:
            if (module := waiting.pop()).path not in paths:
                paths.add(module.path)
                waiting += self.imported_by(module)
        return paths

    def defining(self, module: SourceModule, name: str) -> tuple[SourceModule, str]:
        """Where a name comes from, if the module only imports it."""
        seen = set()
        while (module, name) not in seen:
            seen.add((module, name))
            for node in _imports(source_at(self._suite, module.path) or b""):
                for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                    is_it = (alias.asname or alias.name) == name and node.col_offset == 0
                    if (
                        is_it
                        and isinstance(node, ast.ImportFrom)
                        and (up := self.find(_origin(node, module)))
                    ):
                        module, name = up, alias.name
        return module, name


def source_at(suite: Suite, path: str) -> bytes | None:
    """With the line endings that git stores. None for what is not the repository's."""
    if path.split("/")[0] not in ("", ".", "..", ".git") and path.isprintable():
        with suppress(BadFile):
            data = suite.snapshot.read(path)
            return data and data.replace(b"\r\n", b"\n")
    return None


@lru_cache(maxsize=64)
def statements(source: bytes) -> list[ast.stmt] | None:
    """None where this Python cannot parse it."""
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(source).body
    return None


def definition(source: bytes, name: str) -> bytes | None:
    """The lines of the top-level statements that bind a name. Requests hold digests of this, for good."""
    lines, kept = source.split(b"\n"), []
    for node in _binding(source, name):
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        kept += lines[first - 1 : node.end_lineno]
    return b"\n".join(kept) + b"\n" if kept else None


def definitions_used(source: bytes, name: str, but: set[str]) -> set[str]:
    """This top-level name, and those of the same file that its definition leads to."""
    used, waiting = set(), [name]
    while waiting:
        if (name := waiting.pop()) not in used and (nodes := _binding(source, name)):
            used.add(name)
            waiting += {other for node in nodes for other in names_in(node)} - but
    return used


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _binding(source: bytes, name: str) -> list[ast.stmt]:
    def binds(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return node.name == name
        if isinstance(node, ast.Name):
            return node.id == name and isinstance(node.ctx, ast.Store)
        return not isinstance(node, ast.comprehension) and any(map(binds, ast.iter_child_nodes(node)))

    return list(filter(binds, statements(source) or ()))


def _imports(source: bytes) -> list[ast.Import | ast.ImportFrom]:
    """A file for a newer Python still has lines that this one can read."""
    body = statements(source)
    if body is None:
        body = [node for line in _IMPORT_LINE.findall(source) for node in statements(line) or ()]
    return [part for node in body for part in ast.walk(node) if isinstance(part, ast.Import | ast.ImportFrom)]


def _origin(node: ast.ImportFrom, module: SourceModule) -> str:
    package = module.package.split(".")
    above = package[: max(len(package) + 1 - node.level, 0)] if node.level else []
    return ".".join(filter(None, [*above, node.module]))
