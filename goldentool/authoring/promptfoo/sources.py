"""What a configuration refers to: `$ref` and `file://`. Nothing outside the repository is read or run."""

import glob
import os
from pathlib import Path
from urllib.parse import unquote

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.core.limits import ALIAS_EXPANSION, FILE_BYTES, NESTING
from goldentool.core.values import Json, brief, to_json
from goldentool.store.yaml.reading import decode, parse_file

FILE = "file://"
DATA = (".yaml", ".yml", ".json")
_CODE = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb")


def is_file(value: Json) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


class Sources:
    """`used` are the configuration's top-level keys that a `$ref` has led into."""

    def __init__(self, root: str, folder: str, config: Json) -> None:
        self._root, self._folder, self._config = Path(root).resolve(), folder, config
        self.used: set[str] = set()
        self._budget = 0

    def expand(self, reference: str) -> list[str]:
        """A reference for each file that this one, which may be a glob, stands for."""
        pattern = reference.removeprefix(FILE)
        if not glob.has_magic(pattern):
            return [FILE + pattern]
        self._inside(pattern)
        if found := sorted(glob.glob(pattern, root_dir=self._folder, recursive=True)):
            return [FILE + name for name in found]
        raise Unconvertible(f"{reference} matches no file")

    def _inside(self, name: str) -> Path:
        if "://" in name or "\0" in name:
            raise Unconvertible(f"{name} is not fetched; save it in the repository")
        path = Path(os.path.realpath(os.path.join(self._folder, name)))
        if not path.is_relative_to(self._root) or ".git" in path.relative_to(self._root).parts:
            raise Unconvertible(f"{name} is outside the repository's files")
        return path

    def place(self, name: str) -> str:
        """A file's path from the repository's root."""
        if not (path := self._inside(name)).is_file():
            raise Unconvertible(f"the file {name} is not there")
        return path.relative_to(self._root).as_posix()

    def data(self, reference: str) -> bytes:
        name = reference.removeprefix(FILE)
        path = self._inside(name)
        if name.partition(":")[0].endswith(_CODE):
            raise Unconvertible(f"{name} is code, which an import does not run")
        try:
            if not path.is_file():
                raise Unconvertible(f"the file {name} is not there")
            if path.stat().st_size > FILE_BYTES:
                raise Unconvertible(f"{name} is over the limit of {FILE_BYTES >> 20} MiB")
            return path.read_bytes()
        except OSError as error:
            raise Unconvertible(f"{name} cannot be read: {error.strerror}") from None

    def text(self, reference: str) -> str:
        data = self.data(reference)
        if data.startswith(b"%PDF") or b"\0" in data:
            raise Unconvertible(f"{reference} is not text; attach it with: goldentool add --document")
        return decode(data, reference).strip()

    def value(self, reference: str) -> Json:
        """A YAML or JSON file's value, and any other file's text."""
        if not reference.endswith(DATA):
            return self.text(reference)
        return parse_file(self.data(reference), reference.removeprefix(FILE))

    def follow(self, value: Json) -> Json:
        """The value that a `$ref` here leads to. Keys beside the `$ref` win over its own."""
        for _ in range(NESTING):
            if not (isinstance(value, dict) and isinstance(value.get("$ref"), str)):
                return value
            found = self._target(value["$ref"])
            beside = {key: item for key, item in value.items() if key != "$ref"}
            value = found | beside if isinstance(found, dict) else found
        raise Unconvertible("its $refs go round in a circle")

    def _target(self, reference: str) -> Json:
        name, _, pointer = reference.partition("#")
        node = self.value(name) if name else self._config
        steps = [unquote(step).replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
        for step in steps:
            try:
                node = node[int(step)] if isinstance(node, list) else node[step]
            except (LookupError, TypeError, ValueError):
                raise Unconvertible(f"the $ref {brief(reference)} leads nowhere") from None
        if not name:
            self.used.update(steps[:1])
        elif '{"$ref": ' in to_json(node):
            raise Unconvertible(f"the $ref {brief(reference)} leads to further $refs in another file")
        return node

    def follow_all(self, value: Json) -> Json:
        self._budget = ALIAS_EXPANSION
        return self._follow_below(value, 0)

    def _follow_below(self, value: Json, depth: int) -> Json:
        self._budget -= 1
        if depth > NESTING or self._budget < 0:
            raise Unconvertible("its $refs go round in a circle, or expand too far")
        value = self.follow(value)
        if isinstance(value, dict):
            return {key: self._follow_below(item, depth + 1) for key, item in value.items()}
        return [self._follow_below(item, depth + 1) for item in value] if isinstance(value, list) else value
