"""Checks, as they are written in a file."""

from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import UNSET, Meta, field

from goldentool.core.effects import Effect
from goldentool.core.paths import require_path
from goldentool.core.patterns import require_pattern
from goldentool.core.record import Count, Record, Text
from goldentool.core.values import Json, brief

Severity: TypeAlias = Literal["critical", "major", "minor"]
Texts: TypeAlias = Annotated[list[Text], Meta(min_length=1)]
FunctionName: TypeAlias = Annotated[str, Meta(pattern=r"^[^:\s]+:[\w.]+$")]


class AtPath(Record, frozen=True):
    path: str = "$"

    def __post_init__(self) -> None:
        require_path(self.path)


class Extract(Record, frozen=True):
    """A question that a judge's model answers from the text, in the form of `schema`."""

    judge: Text
    question: Text
    schema: dict[str, Json] = field(default_factory=lambda: {"type": "string"})


class FactCheck(AtPath, frozen=True):
    """A value found by pattern, by a model, or else the field at `path` itself."""

    pattern: Text | None = None
    extract: Extract | None = None
    equals: Json = UNSET
    only: bool = False
    absent: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pattern:
            require_pattern(self.pattern)
        if self.pattern and self.extract:
            raise ValueError("a fact is found by pattern or by extract, not by both")
        if self.only and (self.absent or self.equals is UNSET):
            raise ValueError("only needs equals, and does not go with absent")


class Contains(AtPath, frozen=True):
    text: Text | None = None
    value: Json = UNSET
    all: Texts | None = None
    any: Texts | None = None
    ignore_case: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.one_of_keys("text", "value", "all", "any")


class Matches(AtPath, frozen=True, kw_only=True):
    pattern: Text

    def __post_init__(self) -> None:
        super().__post_init__()
        require_pattern(self.pattern)


class Length(AtPath, frozen=True):
    """Items of a list or object; characters, words or lines of a text."""

    min: Count | None = None
    max: Count | None = None
    unit: Literal["characters", "words", "lines"] = "characters"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.min and self.max is None:
            raise ValueError("length needs a max, or a min above 0, to be able to fail")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("length has a min above its max")


class SchemaAt(NamedTuple):
    path: str
    source: str | dict[str, Json]

    @classmethod
    def of(cls, settings: str | dict[str, Json]) -> "SchemaAt":
        """A file name or a schema applies to the whole output; {path, schema} or {path, file} to a part."""
        if isinstance(settings, str) or not settings.keys() & {"path", "schema", "file"}:
            return cls("$", settings)
        rest = {key: value for key, value in settings.items() if key != "path"}
        source = next(iter(rest.values())) if rest.keys() in ({"schema"}, {"file"}) else rest
        if (
            not isinstance(source, str | dict)
            or not source
            or rest.keys() > {"schema"}
            or rest.keys() > {"file"}
        ):
            raise ValueError("schema takes a JSON Schema, a file name, or {path, schema}")
        path = str(settings.get("path", "$"))
        require_path(path)
        return cls(path, source)


class ToolCalled(Record, frozen=True):
    name: Text
    args: dict[str, Json] = {}
    times: Count | None = None
    min: Count | None = None
    max: Count | None = None

    def __post_init__(self) -> None:
        if self.min == 0 and self.max is None and self.times is None:
            raise ValueError("tool_called with min: 0 needs a max to be able to fail")


class ToolOrder(Record, frozen=True):
    """Every call to `after` needs an earlier call to `before` that agrees on the arguments in `same`."""

    before: Text
    after: Text
    same: list[str] = []


class PythonCheck(Record, frozen=True):
    function: FunctionName
    args: dict[str, Json] = {}


class Assertion(Record, frozen=True):
    """One technique and its settings."""

    fact: FactCheck | None = None
    contains: Text | Texts | Contains | None = None
    matches: Text | Matches | None = None
    schema: Text | dict[str, Json] | None = None
    length: Length | None = None
    forbidden_fields: Texts | None = None
    tool_called: Text | ToolCalled | None = None
    tool_order: Annotated[list[Text], Meta(min_length=2)] | ToolOrder | None = None
    effect: Effect | None = None
    critic: Text | None = None
    python: FunctionName | PythonCheck | None = None
    not_: "Assertion | None" = field(default=None, name="not")

    def __post_init__(self) -> None:
        self.one_of_keys(*Assertion.__struct_fields__)
        if isinstance(self.matches, str):
            require_pattern(self.matches)
        if self.schema is not None and not SchemaAt.of(self.schema).source:
            raise ValueError("an empty schema cannot fail")
        for name in self.forbidden_fields or ():
            if name.startswith("$"):
                require_path(name)

    def unwrap(self) -> tuple[str, Json, bool]:
        """The technique, its settings, and whether the verdict is inverted."""
        if self.not_ is not None:
            technique, settings, inverted = self.not_.unwrap()
            return technique, settings, not inverted
        technique = next(name for name in Assertion.__struct_fields__ if getattr(self, name) is not None)
        return technique, getattr(self, technique), False


class Check(Assertion, frozen=True):
    name: Text | None = None
    severity: Severity = "major"

    @property
    def requirement(self) -> str:
        """The check's name, or a description where it has none."""
        if self.name:
            return self.name
        technique, settings, inverted = self.unwrap()
        shown = brief(settings.plain() if isinstance(settings, Record) else settings, 80)
        return f"{'not ' if inverted else ''}{technique} {shown}"
