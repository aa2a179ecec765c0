"""JSON Schemas: the ruleset's contract, and the `schema` check."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from goldentool.compare.bundling import bundled
from goldentool.compare.schema_doubts import schema_doubts, unapplied, unwrapped
from goldentool.compare.schema_patterns import has_subtle_patterns, is_subtle, pattern_checker, with_patterns
from goldentool.core.doubts import Doubt
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.values import Json, Location, brief


class Breach(NamedTuple):
    location: Location
    message: str
    keyword: str


class Schema:
    """`path` is the schema's place in the repository, and `load` reads the files that it refers to."""

    def __init__(self, schema: Json, path: str, load: Callable[[str], Json]) -> None:
        self._written, self._path, self._load = schema, path, load
        # A wrapper would let every value through.
        self.value = inside[1] if (inside := unwrapped(schema)) else schema
        self._uri = "file:///" + quote(path)
        self.files = {path}
        if not isinstance(schema, dict | bool):
            raise BadFile(path, "a JSON Schema is an object")
        self._is_subtle = has_subtle_patterns(schema)
        self._quick = self._compile_quick()

    @property
    def path(self) -> str:
        return self._path

    def _retrieve(self, uri: str) -> Json:
        own_id = self.value.get("$id") if isinstance(self.value, dict) else None
        home = posixpath.dirname(own_id) + "/" if isinstance(own_id, str) and "://" in own_id else None
        if home and uri.startswith(home):
            path = posixpath.join(posixpath.dirname(self._path), unquote(uri.removeprefix(home)))
        elif urlsplit(uri).scheme in ("file", "") and not urlsplit(uri).netloc:
            path = unquote(urlsplit(uri).path).lstrip("/")
        else:
            raise BadFile(self._path, f"$ref {uri} is not fetched; copy that schema into the repository")
        self.files.add(path)
        loaded = self._load(path)
        self._is_subtle |= has_subtle_patterns(loaded)
        return loaded

    def _compile_quick(self) -> Callable[[Json], bool] | None:
        """jsonschema-rs says yes some 70 times faster. Whatever it doubts goes to jsonschema."""
        import jsonschema_rs

        try:
            return jsonschema_rs.validator_for(
                self.value, retriever=self._retrieve, base_uri=self._uri, validate_formats=False
            ).is_valid
        except Exception:
            _ = self._thorough
            return None

    @cached_property
    def _thorough(self) -> Any:
        import jsonschema
        from referencing import Registry, Resource
        from referencing.jsonschema import DRAFT202012, specification_with

        def resource(contents: Json) -> Any:
            found = Resource.from_contents(contents, default_specification=DRAFT202012)
            if dialect_of(contents, default=None) is not dialect:
                return found
            bare = {key: item for key, item in contents.items() if key != "$schema"}
            return specification_with(contents["$schema"]).create_resource(bare)

        dialect_of: Any = jsonschema.validators.validator_for
        dialect = dialect_of(self.value, default=jsonschema.Draft202012Validator)
        try:
            dialect.check_schema(self.value, format_checker=pattern_checker())
        except jsonschema.SchemaError as error:
            raise BadFile(self._path, f"not a JSON Schema: at {error.json_path}, {error.message}") from None
        registry: Any = Registry(retrieve=lambda uri: resource(self._retrieve(uri)))  # type: ignore[call-arg]
        # With $schema in place, jsonschema would switch back to the dialect's own `pattern`.
        root = self.value
        if isinstance(root, dict):
            root = {"id" if dialect is jsonschema.Draft4Validator else "$id": self._uri, **root}
            root.pop("$schema", None)
        return with_patterns(dialect)(root, registry=registry)

    @cached_property
    def _own_doubts(self) -> list[Doubt]:
        return list(schema_doubts(self._written))

    def doubts(self, values: Iterable[Json]) -> list[Doubt]:
        found = list(self._own_doubts)
        for value in values:
            found += unapplied(self.value, value)
        return found

    def breaches(self, value: Json) -> list[Breach]:
        try:
            if self._quick and not (self._is_subtle and is_subtle(value)) and self._quick(value):
                return []
        except ValueError:
            pass  # The thorough one may know what to make of it.
        from referencing.exceptions import Unresolvable

        try:
            errors = list(self._thorough.iter_errors(value))
        except Unresolvable as error:
            raise self._unresolved(error) from None
        except RecursionError:
            raise BadFile(self._path, "its $refs go round in a circle") from None
        except re.error as error:
            raise BadFile(
                self._path, f"unevaluatedProperties cannot use {error.pattern!r}: {error}"
            ) from None
        return list(dict.fromkeys(breach for error in errors for breach in _describe(error)))

    def standalone(self) -> Json:
        """With all that it refers to in its own $defs."""
        from referencing.exceptions import Unresolvable

        try:
            return bundled(self.value, self._uri, self._retrieve)
        except Unresolvable as error:
            raise self._unresolved(error) from None

    def _unresolved(self, error: Any) -> BaseException:
        cause: BaseException | None = error
        while cause and not isinstance(cause, GoldenError):
            cause = cause.__cause__
        return cause or BadFile(self._path, f"$ref {error.ref} leads nowhere")


def _describe(error: Any) -> Iterator[Breach]:
    location = tuple(error.absolute_path)
    if error.validator == "required" and isinstance(error.validator_value, list):
        for key in error.validator_value:
            if key not in error.instance:
                yield Breach((*location, key), "is required", "required")
    else:
        message = error.message.replace(repr(error.instance), brief(error.instance), 1)
        yield Breach(location, message, str(error.validator))
