"""The files that decide a ruleset's verdicts besides its YAML: checks' code, effects' scripts, schemas.

Each goes by a key: its path or, for one definition in a file of the application's, PATH::NAME.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from goldentool.compare.schemas import Schemas
from goldentool.core import layout
from goldentool.core.registry import Technique
from goldentool.core.values import nodes
from goldentool.git.snapshot import WorkTree
from goldentool.store.python_sources import (
    PythonSources,
    SourceModule,
    definitions_used,
    source_at,
    statements,
)
from goldentool.store.suite import Suite

_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".sql", ".jq", ".awk")
_INTERPRETER = re.compile(r"(?:.*/)?(?:(?:ba|da|z|k)?sh|python[\d.]*|node|ruby|perl|php)")
_FUNCTION = re.compile(r"([A-Za-z_][\w./-]*):([A-Za-z_]\w*)[\w.]*")
_WORD = re.compile(r"""[^\s"'`;|&<>()=]+""")


class VerdictFiles:
    def __init__(self, suite: Suite, ruleset: str) -> None:
        self._suite, self._ruleset = suite, ruleset
        self._roots = ["", "src", layout.folder(ruleset)]  # as the worker has them
        self._sources = PythonSources(suite, self._roots)
        # Many fixtures call one function or script, each with other arguments.
        self.modules_of, self._is_kept = cache(self._modules_of), cache(self._is_in_git)

    def schemas_of(self, checks: Iterable[Technique]) -> set[str]:
        schemas = Schemas(self._suite, self._ruleset)
        for check in checks:
            check.validate(schemas)
            if schema := check.plain().get("extract", {}).get("schema"):
                schemas.get(schema)
        return schemas.files - {layout.ruleset_file(self._ruleset)}

    def code_of(self, check: Technique) -> set[str]:
        if function := check.plain().get("function"):
            return {key for keys in self.modules_of(function).values() for key in keys}
        return self.scripts_of(command_of(check))

    def _modules_of(self, function: str) -> dict[SourceModule, set[str]]:
        """A Python check's modules, each with its keys. Its own comes first; an installed one has none."""
        name, attribute = _split(function)
        if (entry := self._sources.find(name)) is None or not self._is_kept(entry.path):
            return {}
        found: dict[SourceModule, set[str]] = {entry: set()}
        for module, defined in {(entry, attribute), self._sources.defining(entry, attribute)}:
            if module.path in self._application:
                source = source_at(self._suite, module.path) or b""
                names = definitions_used(source, defined, but=self._target_functions)
                found[module] = {f"{module.path}::{name}" for name in names}
                found[module] |= {module.path} if statements(source) is None else set()
        starts = [*self._sources.loaded_by(name), self._sources.defining(entry, attribute)[0]]
        return found | {module: {module.path} for module in self._helpers(self._sources, starts)}

    def scripts_of(self, argv: list[str]) -> set[str]:
        found: set[str] = set()
        waiting = [_words(argv) + argv]
        while waiting:
            for sources, script in self._programs(waiting.pop()):
                if script.path in found or script.path in self._application or not self._is_kept(script.path):
                    continue
                found.add(script.path)
                source = source_at(self._suite, script.path) or b""
                if script.path.endswith(".py") or b"python" in source.partition(b"\n")[0]:
                    found |= {module.path for module in self._helpers(sources, [script])}
                elif b"\0" not in source:
                    waiting.append(["", *_words([source.decode(errors="replace")])])
        return found

    def scripts_above(self, argv: list[str]) -> set[str]:
        """What the command, or a shell script that it runs, would run from above the suite's root."""
        texts = (source_at(self._suite, path) or b"" for path in self.scripts_of(argv) if path[-3:] != ".py")
        lines = [_words(argv) + argv, *(["", *_words([text.decode(errors="replace")])] for text in texts)]
        paths = {
            posixpath.normpath(word)
            for words in lines
            for word, is_due in _with_turns(words)
            if is_due or word.endswith(_SCRIPTS)
        }
        return {p for p in paths if p.startswith("../")} - set(map(posixpath.normpath, self._target_words))

    def _programs(self, words: list[str]) -> Iterator[tuple[PythonSources, SourceModule]]:
        """What a command line runs. A file that it only reads may be the very state that it observes."""
        for before, (word, is_due) in zip(["", *words], _with_turns(words), strict=False):
            if before == "-m":
                modules = self._sources.loaded_by(f"{word}.__main__")
                yield from ((self._sources, module) for module in modules)
            path = posixpath.normpath(word)
            if is_due or path.endswith(_SCRIPTS) or word.startswith("./"):
                source = source_at(self._suite, path)
                if source is not None and (is_due or path.endswith(_SCRIPTS) or source.startswith(b"#!")):
                    roots = [posixpath.dirname(path), *self._roots]
                    yield PythonSources(self._suite, roots), SourceModule("__main__", path)

    def _helpers(self, sources: PythonSources, starts: list[SourceModule]) -> list[SourceModule]:
        """Where the target does not show what the application is, only a module's neighbours are its own."""
        found: dict[str, SourceModule] = {}
        waiting = list(starts)
        while waiting:
            module = waiting.pop()
            if (
                module.path not in found
                and module.path not in self._application
                and self._is_kept(module.path)
            ):
                found[module.path], home = module, posixpath.dirname(module.path)
                imported = sources.imported_by(module)
                waiting += (m for m in imported if self._application or posixpath.dirname(m.path) == home)
        return list(found.values())

    def _is_in_git(self, path: str) -> bool:
        """What git ignores, such as a virtual environment, is in no commit."""
        return not isinstance(self._suite.snapshot, WorkTree) or bool(self._suite.snapshot.files(path))

    @cached_property
    def _target_words(self) -> list[str]:
        target = self._suite.ruleset(self._ruleset).target
        written = (
            {k: v for k, v in target.plain().items() if k not in ("env", "interpreter")} if target else {}
        )
        return _words(value for _, value in nodes(written) if isinstance(value, str))

    @cached_property
    def _target_functions(self) -> set[str]:
        return {_split(word)[1] for word in self._target_words if _FUNCTION.fullmatch(word)}

    @cached_property
    def _application(self) -> set[str]:
        """The files that the target names, and all that they import."""
        named = (_split(word)[0] for word in self._target_words if _FUNCTION.fullmatch(word))
        paths = self._sources.closure(module for name in named for module in self._sources.loaded_by(name))
        return paths.union(
            *(sources.closure([script]) for sources, script in self._programs(self._target_words))
        )


def command_of(check: Technique) -> list[str]:
    """By the option's name, since importing the checks would slow every start."""
    return getattr(check, "command", None) or []


def _with_turns(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Each word of a command line, and whether it stands where a program or its script is due."""
    is_due = True
    for word in words:
        yield word, is_due
        is_due = bool(_INTERPRETER.fullmatch(word)) or (is_due and word.startswith("-"))


def _split(function: str) -> tuple[str, str]:
    module, _, attributes = function.partition(":")
    return module[:-3].replace("/", ".") if module.endswith(".py") else module, attributes.partition(".")[0]


def _words(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in _WORD.findall(text)]
