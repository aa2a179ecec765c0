"""Regular expressions that were written for another notation, or that find something in any text."""

import re
from contextlib import suppress
from functools import cache

from goldentool.core.doubts import Doubt
from goldentool.core.patterns import deferred, require_pattern

_SLASHED = deferred(r"/((?:[^/\\]|\\.)+)/([gimsu]{0,4})", re.DOTALL)
_PYTHON_LITERAL = deferred(r"""r(['"])(.+)\1""", re.DOTALL)
_DOUBLED = deferred(r"(?<!\\)\\\\(?:[dswbDSW](?![A-Za-z]{2})|\.(?![*+]))")
_WORDS_IN_BRACKETS = deferred(r"(?<!\\)\[([^\W\d][\w ']+(?:\|[\w ']{2,})+)\]")
_CAN_REFUSE = deferred(r"\$|\\[ZzB]|\(\?<?!")
_LOOKS_LIKE_ONE = deferred(
    r"\w\.[*+]|\\[dws][*+{]|^\\b|\[(?:0-9|a-z|A-Z)\]|^\(\?i\)|^[\w ']*\w{2}\|\w{2}[\w '|]*$"
)


@cache
def pattern_in(text: str) -> str | None:
    """The pattern that a text seems to be, where it is searched for as it stands."""
    if _SLASHED.fullmatch(text) and (doubt := pattern_doubt(text)):
        return doubt.meant
    return text if _LOOKS_LIKE_ONE.search(text) else None


@cache
def pattern_doubt(pattern: str) -> Doubt | None:
    """Its `meant` is a pattern."""
    doubt = _doubt(pattern)
    try:
        require_pattern(doubt.meant if doubt else "")
    except ValueError:
        return None
    return doubt


def _doubt(pattern: str) -> Doubt | None:
    # /usr/ and /api/ are paths, and so is /docs/gis.
    if (slashed := _SLASHED.fullmatch(pattern)) and len(set(flags := slashed[2])) == len(flags):
        kept = "".join(flag for flag in flags if flag in "ims")
        if flags or re.search(r"\\[bdsw]|^\^|\$$|^[^(]*\|", slashed[1]):
            meant = (f"(?{kept})" if kept else "") + slashed[1]
            return Doubt("looks for the slashes too", meant, flags in ("i", "g", "gi", "ig", "gm", "gim"))
    if literal := _PYTHON_LITERAL.fullmatch(pattern):
        return Doubt("looks for the r and the quotes too", literal[2])
    if _DOUBLED.search(pattern):
        return Doubt("looks for a backslash: only double quotes halve them", pattern.replace("\\\\", "\\"))
    if _WORDS_IN_BRACKETS.search(pattern):
        return Doubt("takes any one letter between [ and ]", _WORDS_IN_BRACKETS.sub(r"(?:\1)", pattern))
    with suppress(re.error):
        if not _CAN_REFUSE.search(pattern) and "[[" not in pattern and re.search(pattern, ""):
            meant = re.sub(r"\|(?=\|)", "", pattern).strip("|")
            meant = pattern[:-1] + "+" if meant == pattern and pattern.endswith("*") else meant
            is_better = meant and not re.search(meant, "")
            return Doubt("matches the empty text, and so is found in every text", meant if is_better else "")
    return None


def certainly_meant(pattern: str | None) -> str | None:
    doubt = pattern_doubt(pattern) if pattern else None
    return doubt.meant if doubt and doubt.is_certain else None
