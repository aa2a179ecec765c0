"""Filling in prompt templates, and reading the JSON that a model was asked for."""

import re
from functools import cache

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError, Undefined, UndefinedError
from jinja2.sandbox import SandboxedEnvironment

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, excerpt, parse_json, to_json
from goldentool.providers.apis import ModelReply

_FENCE = re.compile(r"\s*```[a-zA-Z]*\s*\n(.*)```\s*", re.DOTALL)


class _Sandbox(SandboxedEnvironment):
    def getattr(self, obj: Json, attribute: str) -> Json:
        """In {{ order.items }} the key is meant, and not the dictionary's method."""
        return (
            obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)
        )


@cache
def _compile(source: str) -> Template:
    def as_json(value: Json) -> Json:
        # Where the input lacks `range` or `ticket.title`, Jinja finds a function of that name.
        if callable(value) and not isinstance(value, Undefined):
            name = getattr(value, "__name__", "").lower().removeprefix("safe_")
            raise UndefinedError(f"{name!r} is undefined")
        return to_json(value) if value is None or isinstance(value, dict | list | bool) else value

    return _Sandbox(undefined=StrictUndefined, finalize=as_json).from_string(source)


def render(source: str, values: dict[str, Json], name: str) -> str:
    """Values are put in once, and are never read as a template themselves."""
    try:
        return _compile(source).render(values)
    except TemplateSyntaxError as error:
        raise NoVerdict(
            f"cannot fill in {name}: line {error.lineno} of the template: {error.message}"
        ) from None
    except (TemplateError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise NoVerdict(f"cannot fill in {name}: {error}") from None


def unfenced(text: str) -> str:
    return fenced[1] if (fenced := _FENCE.fullmatch(text)) else text


def unusable(who: str, why: str, raw: str) -> NoVerdict:
    return NoVerdict(f"the {who} gave no verdict: {why}. Its reply: {to_json(excerpt(raw, 1000))}")


def answer_in(reply: ModelReply, who: str) -> dict[str, Json]:
    if reply.refusal or reply.finish_reason in ("length", "content_filter"):
        raise unusable(who, "it refused" if reply.refusal else "it was cut off", reply.text)
    try:
        value = parse_json(unfenced(reply.text))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise unusable(who, "it is not a JSON object" if reply.text.strip() else "it is empty", reply.text)
    return value


def object_schema(properties: dict[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
