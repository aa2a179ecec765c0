"""Changing the values in a YAML file, and leaving every other byte as its author wrote it."""

import codecs
from collections.abc import Iterator
from typing import TypeAlias

from goldentool.core.errors import BadFile
from goldentool.core.values import Json, equal, shared_ends
from goldentool.store.yaml import writing
from goldentool.store.yaml.positions import Node, outline
from goldentool.store.yaml.reading import decode, parse_yaml

Splice: TypeAlias = tuple[int, int, str]


def update(data: bytes, new: dict[str, Json], path: str) -> bytes:
    text = decode(data, path).replace("\r\n", "\n")
    old = parse_yaml(text, path)
    if equal(old, new):
        return data
    if writing.dump(old) == data:
        return writing.dump(new)
    text = text if text.endswith("\n") else text + "\n"
    # A change to an anchored value changes its aliases too; the second pass puts those back.
    for _ in range(2):
        root = outline(text, path)
        if root is None:
            splices = [(len(text), len(text), writing.block(new, 0) + "\n")]
        elif _can_enter(root, old, new, text):
            splices = list(_enter(root, old, new, text, root.flow))
        else:
            splices = [(root.start, root.end, writing.block(new, 0))]
        for start, end, replacement in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            text = text[:start] + replacement + text[end:]
        try:
            old = parse_yaml(text, path)
        except BadFile:
            break
        if equal(old, new):
            mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
            return mark + (text.replace("\n", "\r\n") if b"\r\n" in data else text).encode()
    raise BadFile(path, "cannot be changed without losing its anchors or layout; make this change by hand")


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _line_end(text: str, offset: int) -> int:
    return text.index("\n", offset)


def _can_enter(node: Node, old: Json, new: Json, text: str) -> bool:
    if not node.children or not new or type(old) is not type(new):
        return False
    if node.flow:
        return bool(old.keys() == new.keys() if isinstance(old, dict) else len(old) == len(new))
    if isinstance(old, list):
        return True
    gone = [node.children[key].lead for key in old if key not in new]
    return len(gone) < len(old) and all(not text[_line_start(text, at) : at].strip() for at in gone)


def _enter(node: Node, old: Json, new: Json, text: str, in_flow: bool) -> Iterator[Splice]:
    assert node.children
    first = next(iter(node.children.values()))
    added: list[Splice] = []
    if isinstance(old, list):
        column = 0 if in_flow else _dash(text, first) - _line_start(text, _dash(text, first))
        if len(old) != len(new):
            yield _resize(list(node.children.values()), old, new, text, column)
            return
    else:
        column = first.lead - _line_start(text, first.lead)
        kept = [key for key in old if key in new]
        previous = node.children[kept[-1]]
        for key, value in new.items():
            if key in old:
                previous = node.children[key]
            else:
                end = _line_end(text, previous.end) + 1
                added.append((end, end, " " * column + writing.pair(key, value, column) + "\n"))
    for key, child in node.children.items():
        if isinstance(key, str) and key not in new:
            yield _line_start(text, child.lead), _line_end(text, child.end) + 1, ""
        elif equal(old[key], new[key]):
            continue
        elif _can_enter(child, old[key], new[key], text):
            yield from _enter(child, old[key], new[key], text, child.flow)
        elif in_flow:
            yield child.start, child.end, writing.flow(new[key])
        elif isinstance(key, str):
            yield _replace(child.lead, child, writing.pair(key, new[key], column), text)
        else:
            yield _replace(_dash(text, child), child, writing.list_item(new[key], column), text)
    # A child's new last key goes in at the same place, and has to come first.
    yield from added


def _dash(text: str, item: Node) -> int:
    return text.rindex("-", 0, item.start)


def _replace(start: int, node: Node, replacement: str, text: str) -> Splice:
    """A comment after the old value moves to the new one's first line."""
    end = _line_end(text, node.end)
    head, newline, rest = replacement.partition("\n")
    return start, end, head + text[node.end : end] + newline + rest


def _resize(items: list[Node], old: list[Json], new: list[Json], text: str, column: int) -> Splice:
    """Items that stay at either end keep their lines."""
    head, tail = shared_ends(old, new)
    added = new[head : len(new) - tail]
    lines = "".join(" " * column + writing.list_item(item, column) + "\n" for item in added)
    replaced = items[head : len(old) - tail]
    if replaced or not head:
        start = _dash(text, items[head])
        # The list may start on the line of another list's dash.
        lead = text[_line_start(text, start) : start]
        if lead.strip():
            return start, _line_end(text, items[-1].end), writing.block(new, column)
        start -= len(lead)
        return start, _line_end(text, replaced[-1].end) + 1 if replaced else start, lines
    end = _line_end(text, items[head - 1].end) + 1
    return end, end, lines
