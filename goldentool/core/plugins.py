"""Plug-ins: `{use, with}` in a file, and the installed code that it names."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from msgspec import UNSET

from goldentool.core.errors import BadFile, GoldenError, NoVerdict
from goldentool.core.log import debug
from goldentool.core.record import Text
from goldentool.core.registry import Registry, Technique
from goldentool.core.typed import Misfit, parse
from goldentool.core.values import Json, as_json, parse_json, to_json

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

T = TypeVar("T", bound=Technique)


class Plugin(Technique, frozen=True):
    """It stands in for the plug-in, which only `load` imports. The hooks and `diff` never call that."""

    use: Text
    options: dict[str, Json] = {}

    @property
    def technique(self) -> str:
        return self.use

    @classmethod
    def spelling(cls) -> Any:
        return Text

    def spelt(self) -> Json:
        return self.options

    def loaded(self) -> Technique:
        """Raises NoVerdict if it is missing, or its options do not fit."""
        raise NotImplementedError

    def load(self, registry: Registry, protocol: type[T]) -> T:
        return cast(T, _load(registry, protocol, self.use, to_json(self.options)))


def installed(registry: Registry) -> "EntryPoints":
    return _entry_points(registry.group, tuple(sys.path))


@cache
def _entry_points(group: str, _: tuple[str, ...]) -> "EntryPoints":
    from importlib.metadata import entry_points

    return entry_points(group=group)


@cache
def _load(registry: Registry, protocol: type[Technique], name: str, options: str) -> Technique:
    points = {point.value: point for point in installed(registry).select(name=name)}
    if not points:
        others = ", ".join(sorted(installed(registry).names)) or "none"
        raise NoVerdict(
            f"the plug-in {name} is not installed for {sys.executable} "
            f"(the entry points in {registry.group} are: {others})"
        )
    if len(points) > 1:
        raise NoVerdict(f"two plug-ins are named {name}: {' and '.join(sorted(points))}; uninstall one")
    with blaming(name, "cannot be loaded"):
        found = points.popitem()[1].load()
    if not (isinstance(found, type) and issubclass(found, protocol)):
        raise NoVerdict(
            f"the plug-in {name} is no {registry.noun}: it is not a goldentool.extend.{protocol.__name__}. "
            "A rule goes under compare, and a check under checks"
        )
    with blaming(name):
        try:
            return parse(parse_json(options), found)
        except Misfit as misfit:
            raise NoVerdict(f"its options do not fit: {misfit}") from None


@contextmanager
def blaming(name: str, how: str = "crashed") -> Iterator[None]:
    """Whatever goes wrong inside is an error that names the plug-in."""
    try:
        yield
    except BadFile as error:
        raise BadFile(error.path, f"the plug-in {name}: {error.cause}", error.line) from None
    except GoldenError as error:
        raise NoVerdict(f"the plug-in {name}: {error}") from None
    except (Exception, SystemExit) as error:
        # The frames alone: the exception's text may hold a value from the run, and is redacted with it.
        frames = "".join(traceback.format_tb(error.__traceback__))
        debug(__name__, "the plug-in %s %s:\n%s", name, how, frames)
        raise NoVerdict(f"the plug-in {name} {how}: {type(error).__name__}: {error}") from None


def reported(name: str, answer: object, kind: Any) -> list[Any]:
    """A plug-in's findings, held to their type. An answer such as None or True is no verdict."""
    items: list[Any] = list(answer) if isinstance(answer, list | tuple | Iterator) else [None]
    if not all(isinstance(item, kind) for item in items):
        raise NoVerdict(f"it must return or yield {kind.__name__}s, and gave a {type(answer).__name__}")
    found = (parse([part if part is UNSET else as_json(part) for part in item], kind) for item in items)
    return [item._replace(figures={**(item.figures or {}), "plugin": name}) for item in found]
