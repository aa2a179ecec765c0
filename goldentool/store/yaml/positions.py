"""Where each node stands in a YAML text, by ruamel.yaml. It is slow, so this is for edits and messages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from goldentool.core.errors import BadFile
from goldentool.core.values import Location

_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "map", "seq")}
_NUMBER_IN_SOME_PARSERS = re.compile(
    r"[-+]?(?:(?=.*_)(?=.*\d)(?:0[xo][\da-fA-F_]+|[\d_]*\.?[\d_]*(?:[eE][-+]?[\d_]+)?)|0b[01_]+)|[-+]0[xo][\da-fA-F]+"
)


@dataclass
class Node:
    """`lead` is where the node's key starts, or else the node itself. Offsets count characters."""

    start: int
    end: int
    line: int
    lead: int
    flow: bool = False
    children: "dict[str | int, Node] | None" = None


def outline(text: str, path: str) -> Node | None:
    """Raises BadFile for all that is valid YAML, but has no sure meaning as JSON."""
    try:
        stream = iter(YAML(typ="safe", pure=True).parse(text))
        root = None
        for event in stream:
            if isinstance(event, events.DocumentStartEvent):
                if root:
                    raise BadFile(path, "holds a second document; remove this ---", _line(event))
                root = _node(next(stream), stream, text, path)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise BadFile(path, f"not valid YAML: {cause}", mark and mark.line + 1) from None
    return root


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _node(event: Any, stream: Iterator[Any], text: str, path: str) -> Node:
    tag = getattr(event, "tag", None)
    if tag and str(tag) not in _STANDARD_TAGS:
        cause = f"the tag {tag} is not supported; put text that starts with ! in quotes"
        raise BadFile(path, cause, _line(event))
    start = event.start_mark.index
    node = Node(start, start + len(text[start : event.end_mark.index].rstrip()), _line(event), start)
    if isinstance(event, events.ScalarEvent) and not event.style and not tag:
        if _NUMBER_IN_SOME_PARSERS.fullmatch(event.value):
            cause = f"{event.value} is a number to some YAML readers, text to others; quote it"
            raise BadFile(path, cause, node.line)
    elif isinstance(event, events.CollectionStartEvent):
        node.flow, node.children = bool(event.flow_style), {}
        while not isinstance(inner := next(stream), events.CollectionEndEvent):
            child = _node(inner, stream, text, path)
            key: str | int = len(node.children)
            if isinstance(event, events.MappingStartEvent):
                key = getattr(inner, "value", key)
                if key == "<<" and not inner.style:
                    raise BadFile(path, "YAML 1.2 has no merge key (<<); write the keys out", child.line)
                if key in node.children:
                    cause = f"the key {key!r} appears twice (first on line {node.children[key].line})"
                    raise BadFile(path, cause, child.line)
                lead, child = child, _node(next(stream), stream, text, path)
                child.lead, child.line = lead.start, lead.line
                if child.start == child.end:
                    child.start = child.end = text.find(":", lead.end) + 1
            node.children[key] = child
            node.end = child.end
        if node.flow:
            node.end = inner.end_mark.index
    return node


def line_of(text: str, location: Location) -> int | None:
    """The line of a node, or of the nearest one above it that exists."""
    try:
        node = outline(text, "")
    except (BadFile, RecursionError):
        return None
    for step in location:
        if not node or not node.children or step not in node.children:
            break
        node = node.children[step]
    return node.line if node else None
