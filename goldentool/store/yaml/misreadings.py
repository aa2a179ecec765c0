"""Bare text that YAML reads as something else: a comment, a number, or two entries.

A pattern finds the suspects, and the fast parser settles each one, on a copy in which it is altered.
"""

import re
from collections.abc import Iterator
from itertools import islice

from goldentool.core.doubts import Doubt
from goldentool.core.errors import BadFile
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, brief, nodes
from goldentool.store.yaml.reading import parse_yaml
from goldentool.store.yaml.writing import flow

_MOST_SUSPECTS = 50
_BEFORE_A_HASH = deferred(
    r"^[ ]*(?>(?:- +)*)(?>(?:(?P<key>[^\s#'\"\[{][^:\n#]*):(?= ))?) *?"
    r"(?P<kept>(?:[^\s#'\"\[{|>&*](?:[^\n#]*[^\s#])?)?)(?P<cut> ?(?<= )#[^\n]+)",
    re.MULTILINE,
)
# A number, a colour or a lone tag goes on the text. Anything else is taken for the comment that it is.
_GOES_ON = deferred(r" ?#(?: ?\d+\s*$|[\w-]*\d|(?!(?i:todo|fixme|noqa)\b)[\w-]+\s*$)")
_SETTINGS = {"severity", "unit", "order", "mode", "python", "judge", "critic", "model", "path", "description"}
_NUMBER = deferred(
    # The search is quick only for a pattern that starts with a character, so the looks back come after that.
    r"[+0-9](?<=[ \[,].)(?:(?<=\+)\d+|(?<=0)(?:\d+|[xo][\da-fA-F]+)|(?<=\d)\d*(?:[eE]\d+|\.\d+0))"
    r"(?=[ \t]*(?:$|[,\]}]| #))",
    re.MULTILINE,
)
_NAMES_A_LABEL = deferred(r"(?i)version|release|section|phone|prefix|code")
_MARK = 7_310_000_000_000_000
_AFTER_A_COMMA = deferred(r": ([^,:{}\[\]'\"\n]+),( *)([^,:{}\[\]'\"\n]+?) *[,}]")


def misreadings(text: str) -> Iterator[Doubt]:
    text = text.replace("\r", "\n")
    if " #" in text:
        yield from _cut_at_a_hash(text)
    if _NUMBER.search(text):
        yield from _numbers(text)
    if "{" in text:
        yield from _cut_at_a_comma(text)


def _parsed(text: str) -> Json:
    try:
        return parse_yaml(text, "")
    except BadFile:
        return None


def _empty_keys(value: Json) -> set[str | int]:
    return {location[-1] for location, node in nodes(value) if node is None and location}


def _cut_at_a_hash(text: str) -> Iterator[Doubt]:
    lines = (line for line in _BEFORE_A_HASH.finditer(text) if not line[0].lstrip().startswith("#"))
    suspects = [line for line in lines if line["key"] not in _SETTINGS and _GOES_ON.match(line["cut"])]
    whole = _parsed(text) if suspects else None
    for line in suspects[:_MOST_SUSPECTS]:
        kept, start, end = line["kept"], *line.span("cut")
        # A key with nothing after it may head a block, and a number or a boolean is whole as it is.
        is_text = isinstance(_parsed(kept), str) if kept else line["key"] in _empty_keys(whole)
        if is_text and _parsed(text[:start] + text[end:]) == whole:
            meant = (kept + line["cut"]).strip()
            yield Doubt(f"{meant} is read as {flow(kept or None)}, since # starts a comment", flow(meant))


def _numbers(text: str) -> Iterator[Doubt]:
    for found in islice(_NUMBER.finditer(text), _MOST_SUSPECTS):
        written = found[0]
        may_be_meant = re.fullmatch(r"\+\d{1,5}|\de\d\d?|\d+\.\d+", written)
        if may_be_meant and not _NAMES_A_LABEL.search(
            text, text.rfind("\n", 0, found.start()) + 1, found.end()
        ):
            continue
        marked = _parsed(f"{text[: found.start()]}{_MARK}{text[found.end() :]}")
        for location, node in nodes(marked):
            if node == _MARK and location and (not may_be_meant or _NAMES_A_LABEL.search(str(location[-1]))):
                yield Doubt(f"{written} is read as the number {brief(_parsed(written))}", f"'{written}'")


def _cut_at_a_comma(text: str) -> Iterator[Doubt]:
    if suspects := _AFTER_A_COMMA.findall(text):
        empty = _empty_keys(_parsed(text))
        for kept, space, key in suspects:
            if key in empty and f"{key}:" not in text:
                meant = f"{kept},{space}{key}"
                yield Doubt(f"{meant} is cut at the comma, which ends a value inside {{ }}", flow(meant))
