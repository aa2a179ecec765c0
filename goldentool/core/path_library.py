"""The full JSONPath grammar, with a time limit on the patterns in its filters."""

import re

from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError, JSONPathQuery
from jsonpath_rfc9535.function_extensions import Match

from goldentool.core import patterns
from goldentool.core.limits import NESTING

_DOT = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\.)", re.DOTALL)


def _with_its_dot(pattern: str) -> str:
    """RFC 9485's dot stops at a carriage return too. A pattern that sets a flag is none of its own."""
    if re.search(r"\(\?[a-zA-Z]*s", pattern):
        return pattern
    return _DOT.sub(lambda match: r"[^\n\r]" if match[1] else match[0], pattern)


class _TimedPattern(Match):
    def __init__(self, template: str) -> None:
        super().__init__()
        self._template = template

    def __call__(self, string: object, pattern: object) -> bool:
        if not isinstance(string, str) or not isinstance(pattern, str):
            return False
        try:
            patterns.require_pattern(pattern)
        except ValueError:
            return False
        return patterns.is_found(self._template.format(_with_its_dot(pattern)), string)


class _TimedPaths(JSONPathEnvironment):
    max_recursion_depth = NESTING + 10


_ENVIRONMENT = _TimedPaths()
_ENVIRONMENT.function_extensions.update(match=_TimedPattern(r"\A(?:{})\Z"), search=_TimedPattern("{}"))


def compile_query(path: str) -> JSONPathQuery:
    try:
        return _ENVIRONMENT.compile(path)
    except (JSONPathError, RecursionError) as error:
        hint = "write odd names as $['a b']" if path.startswith("$") else f"did you mean '$.{path}'?"
        cause = str(error).splitlines()[0]
        raise ValueError(f"{path!r} is not a JSONPath ({cause}); {hint}") from None
