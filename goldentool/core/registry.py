"""Finding a rule, a check, a kind of target or an input format by its name."""

import os
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Self, TypeVar

import msgspec

from goldentool.core.record import Record
from goldentool.core.values import Json


class Technique(Record, frozen=True):
    """What a registry holds. Its fields are its options.

    Under a built-in one's key a file has its options, or its `shorthand`. A sole option is written bare.
    """

    shorthand: ClassVar[Any] = None

    @property
    def technique(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @classmethod
    def spelling(cls) -> Any:
        if len(cls.__struct_fields__) == 1:
            return msgspec.structs.fields(cls)[0].type
        return cls.shorthand | cls if cls.shorthand else cls

    @classmethod
    def from_shorthand(cls, written: Any) -> Self:
        return cls(*[written])

    def validate(self, folder: Any) -> None:
        """Raises GoldenError unless the files that it names in its ruleset's folder can be used."""

    def spelt(self) -> Json:
        """Its options as a file would have them."""
        options = self.plain()
        return next(iter(options.values())) if len(self.__struct_fields__) == 1 else options


T = TypeVar("T", bound=Technique)


class Registry:
    """The built-in ones are the files of `package`, each imported when it is first named.

    Outside ones are the entry points of `group`, and are reached through core/plugins.py.
    """

    def __init__(self, noun: str, package: str, group: str) -> None:
        self.noun, self.package, self.group = noun, package, group

    @cached_property
    def names(self) -> tuple[str, ...]:
        files = os.listdir(import_module(self.package).__path__[0])
        return tuple(sorted(name[:-3] for name in files if name.endswith(".py") and name[0].isalpha()))

    @property
    def keys(self) -> tuple[str, ...]:
        """The built-in ones that are no stand-in for a plug-in."""
        return tuple(name for name in self.names if name != "use")

    def built_in(self, name: str, protocol: type[T]) -> type[T]:
        module = import_module(f"{self.package}.{name}")
        own = (item for item in vars(module).values() if getattr(item, "__module__", "") == module.__name__)
        [found] = (item for item in own if isinstance(item, type) and issubclass(item, protocol))
        return found


RULES = Registry("rule", "goldentool.compare.rules", "goldentool.rules")
CHECKS = Registry("check", "goldentool.compare.checks", "goldentool.rules")
TARGETS = Registry("target", "goldentool.targets.kinds", "goldentool.targets")
IMPORTERS = Registry("importer", "goldentool.importers.formats", "goldentool.importers")
