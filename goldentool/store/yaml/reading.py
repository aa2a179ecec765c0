"""Reading YAML and JSON files. The fast parser is used here and nowhere else."""

import json
import re

import yaml_rs

from goldentool.core.errors import BadFile
from goldentool.core.limits import ALIAS_EXPANSION
from goldentool.core.values import Json, NotJson, parse_json, require_json

# Where the fast parser might misread without a word: tags, merge keys, a second document, 1_000 and 0b1.
_DOUBTFUL = (
    ("!", re.compile(r"(?:^|[:?,\[{-]|&\S+)[ \t]*!", re.MULTILINE)),
    ("<<", re.compile(r"<<[ \t]*:")),
    ("\n---", re.compile(r"^---", re.MULTILINE)),
    ("\n...", re.compile(r"^\.\.\.", re.MULTILINE)),
    ("_", re.compile(r"_(?:(?<=[\d.]_)|(?<=[\s,\[{+-]_))[\d_.]*(?:[eE][-+]?\d+)?(?![\w-])")),
    ("0x", re.compile(r"\b0x\w*_")),
    ("0o", re.compile(r"\b0o\w*_")),
    ("0b", re.compile(r"\b0b[01]")),
    ("-0", re.compile(r"-0[xo]")),
    ("+0", re.compile(r"\+0[xo]")),
)
_ALIASES = yaml_rs.AliasLimits(max_total_replayed_events=ALIAS_EXPANSION)


def decode(data: bytes, path: str) -> str:
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise BadFile(path, "is not UTF-8; save it as UTF-8", data.count(b"\n", 0, error.start) + 1) from None


def parse_file(data: bytes, path: str) -> Json:
    text = decode(data, path)
    if not path.endswith(".json"):
        return parse_yaml(text, path)
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"not valid JSON: {error.msg}", error.lineno) from None
    except ValueError as error:
        raise BadFile(path, str(error)) from None


def parse_yaml(text: str, path: str) -> Json:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadFile(path, "holds a NUL character; save it as UTF-8", line)
    try:
        value = yaml_rs.loads(text, parse_datetime=False, alias_limits=_ALIASES)
    except (yaml_rs.YAMLDecodeError, ValueError, TypeError) as error:
        raise _explain(str(error), text, path) from None
    for mark, pattern in _DOUBTFUL:
        if mark in text and pattern.search(text):
            from goldentool.store.yaml.positions import outline

            outline(text, path)
            break
    try:
        require_json(value)
    except NotJson as error:
        from goldentool.store.yaml.positions import line_of

        raise BadFile(path, str(error), line_of(text, error.location)) from None
    return value


def _explain(message: str, text: str, path: str) -> BadFile:
    if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
        return BadFile(path, "holds an unresolved merge conflict", text.count("\n", 0, conflict.start()) + 1)
    place = re.match(r"YAML parse error at line (\d+)", message)
    if place is None:
        if "duplicate" in message:
            from goldentool.store.yaml.positions import outline

            outline(text, path)
        return BadFile(path, f"not valid YAML: {message.splitlines()[-1][:200]}")
    number, cause = int(place[1]), message.splitlines()[-1][:200]
    line = "".join(text.split("\n")[number - 1 : number])
    if odd := re.search(r"(?m)^[^'\"#\n]*?(?:^ *|[:-])\u00a0", "\n".join(text.split("\n")[:number])):
        number = text.count("\n", 0, odd.start()) + 1
        cause = "a no-break space stands where YAML needs a plain one"
    elif re.search(r"[\[{,]\s*\$|[\[{,:-]\s*\*", line):
        cause += "; put paths and globs in quotes, as in ['$.a[0]'] or ['*_search']"
    elif "escape" in cause:
        cause += "; put text that holds a backslash in single quotes"
    elif line.lstrip(" ").startswith("\t"):
        cause += "; indent with spaces, not tabs"
    elif line.count(": ") > 1:
        cause += "; put text that holds ': ' in quotes"
    return BadFile(path, f"not valid YAML: {cause}", number)
