"""The parts of a file whose keys name techniques, so that their types come from a registry."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar

import msgspec

from goldentool.core.plugins import Plugin
from goldentool.core.record import Record
from goldentool.core.registry import Registry, Technique
from goldentool.core.typed import Misfit, parse
from goldentool.core.values import Json, equal


class Keyed(Record, frozen=True):
    """An object with one technique's key. A subclass has the keys that may stand beside it."""

    kinds: ClassVar[Mapping[str, type[Technique] | None]] = {}
    with_: dict[str, Json] | None = msgspec.field(default=None, name="with")

    def __post_init__(self) -> None:
        if self.with_ is not None and self.one_of_keys(*self.kinds) != "use":
            raise ValueError("with holds the options of a plug-in, and goes with use")
        if self.kinds[self.one_of_keys(*self.kinds)]:
            self.chosen()

    def chosen(self) -> Technique:
        key = self.one_of_keys(*self.kinds)
        kind, written = self.kinds[key], getattr(self, key)
        assert kind
        if issubclass(kind, Plugin):
            return kind(written, self.with_ or {})
        return written if isinstance(written, kind) else kind.from_shorthand(written)


def keyed(base: type[Keyed], kinds: Mapping[str, type[Technique]]) -> Any:
    fields = [(key, kind.spelling() | None, None) for key, kind in kinds.items()]
    namespace = {"kinds": {**kinds, **base.kinds}}
    return msgspec.defstruct(base.__name__, fields, bases=(base,), namespace=namespace)


W = TypeVar("W")


class TechniqueEntry(Generic[W]):
    """`written` is the part as the file has it, typed."""

    registry: ClassVar[Registry]
    written: W

    def __init__(self, value: Json) -> None:
        items = value if isinstance(value, list) else [value]
        words = [word for item in items for word in (item if isinstance(item, dict) else [item])]
        try:
            # Only the techniques that it names are imported, unless all are needed to word a fault.
            self.written = parse(value, self.form(tuple(n for n in self.registry.names if n in words)))
        except Misfit:
            self.written = parse(value, self.form(self.registry.names))

    @classmethod
    @cache
    def form(cls, names: tuple[str, ...]) -> Any:
        return cls.type_for({name: cls.registry.built_in(name, Technique) for name in names})

    @classmethod
    def type_for(cls, kinds: Mapping[str, type[Technique]]) -> Any:
        raise NotImplementedError

    def plain(self) -> Json:
        return Record.plain(self.written)  # type: ignore[arg-type]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TechniqueEntry) and equal(self.plain(), other.plain())

    def __reduce__(self) -> tuple[type[Self], tuple[Json]]:
        return type(self), (self.plain(),)
