"""The headings, list items and citations of a Markdown or plain text."""

import re
from typing import NamedTuple

from goldentool.core.patterns import deferred

_FENCE = deferred(r" {0,3}(```|~~~)")
_HEADING = deferred(r" {0,3}#{1,6}[ \t]+(\S.*)|(?:\*\*|__)([^*_]{1,80})(?:\*\*|__):?$")
_UNDERLINE = deferred(r"(?:={3,}|-{3,})$")
_RULE = deferred(r"(?>(?: *+[-*_]){3,})$")
_ITEM = deferred(r"[ \t>]*+(?:[-*+•]|(?:\*\*)?\(?[0-9]{1,3}[.)](?:\*\*)?)[ \t]+\S")
_NUMBERING = deferred(r"^[0-9]{1,3}[.)] ")
_CODE = deferred(r"`[^`]*+`")
_CITATION = deferred(
    r"\[[^\[\]]{0,200}\]\((?P<link>https?://[^\s)]{1,2000})[^)]{0,200}\)"
    r"|\[\^?(?P<numbers>[0-9]{1,3}(?:[,;] ?[0-9]{1,3}){0,20})\]"
    r"|(?P<mark>\[\^[\w-]{1,40}\]|\[(?:source|doc|ref)[^\[\]]{1,80}\]|【[^【】]{1,80}】"
    r"|\((?-i:[A-Z])[\w'-]{1,30}(?: et al\.?| (?:and|&) [\w'-]{1,30})?, (?:19|20)[0-9]{2}[a-z]?\))"
    r"|(?P<url>https?://[^\s<>)\]]*[^\s<>)\].,;:!?])",
    re.IGNORECASE,
)


class Structure(NamedTuple):
    """`citations` counts distinct sources: one that is cited twice is still one."""

    headings: tuple[str, ...]
    list_items: int
    citations: int


def _title(text: str) -> str:
    return _NUMBERING.sub("", " ".join(text.strip(" \t#*_:").split()))


def _sources(line: str) -> list[str]:
    found = []
    for match in _CITATION.finditer(_CODE.sub("", line)):
        if match["numbers"]:
            found += re.findall("[0-9]+", match["numbers"])
        else:
            found.append(match["link"] or match["mark"] or match["url"])
    # "[1]: https://…" spells out a source; it does not add one.
    is_listed = line.lstrip(" -*").startswith("[") and "://" in line
    return found[:1] if is_listed and found and found[0].isdigit() else found


def structure(text: str) -> Structure:
    headings: list[str] = []
    sources: set[str] = set()
    items = 0
    fence = paragraph = ""
    for line in map(str.rstrip, text.splitlines()):
        above, paragraph = paragraph, ""
        if (mark := _FENCE.match(line)) and fence in ("", mark[1]):
            fence = "" if fence else mark[1]
            continue
        if fence:
            continue
        sources.update(_sources(line))
        if heading := _HEADING.match(line):
            headings.append(_title(heading[1] or heading[2]))
        elif above and _UNDERLINE.match(line):
            headings.append(_title(above))
        elif _RULE.match(line):
            continue
        elif _ITEM.match(line):
            items += 1
        else:
            paragraph = line
    return Structure(tuple(headings), items, len(sources))
