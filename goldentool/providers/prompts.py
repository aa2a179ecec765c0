"""Filling in prompt templates."""

import re
from collections.abc import Callable
from functools import cache

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, to_json

_FENCE = re.compile(r"\s*```[a-zA-Z]*\s*\n(.*)```\s*", re.DOTALL)


@cache
def _compile(source: str) -> Callable[[dict[str, Json]], str]:
    from jinja2 import StrictUndefined, Undefined, UndefinedError
    from jinja2.sandbox import SandboxedEnvironment

    class _Sandbox(SandboxedEnvironment):
        def getattr(self, obj: Json, attribute: str) -> Json:
            """In {{ order.items }} the key is meant, and not the dictionary's method."""
            is_key = isinstance(obj, dict) and attribute in obj
            return obj[attribute] if is_key else super().getattr(obj, attribute)

    def as_json(value: Json) -> Json:
        # Where the input lacks `range` or `ticket.title`, Jinja finds a function of that name.
        if callable(value) and not isinstance(value, Undefined):
            name = getattr(value, "__name__", "").lower().removeprefix("safe_")
            raise UndefinedError(f"{name!r} is undefined")
        return to_json(value) if value is None or isinstance(value, dict | list | bool) else value

    return _Sandbox(undefined=StrictUndefined, finalize=as_json).from_string(source).render


def render(source: str, values: dict[str, Json], name: str) -> str:
    """Values are put in once, and are never read as a template themselves."""
    from jinja2 import TemplateError, TemplateSyntaxError

    try:
        return _compile(source)(values)
    except TemplateSyntaxError as error:
        raise NoVerdict(
            f"cannot fill in {name}: line {error.lineno} of the template: {error.message}"
        ) from None
    except (TemplateError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise NoVerdict(f"cannot fill in {name}: {error}") from None


def unfenced(text: str) -> str:
    return fenced[1] if (fenced := _FENCE.fullmatch(text)) else text
