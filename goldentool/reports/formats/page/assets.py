"""The style and scripts that every page starts from: colours, safe text, findings and changed words."""

from importlib.resources import files

_SCRIPTS = ("dom.js", "words.js", "findings.js", "transcript.js")


def asset(name: str) -> str:
    return (files("goldentool.reports.formats.page") / name).read_text(encoding="utf-8")


def style_with(*own: str) -> str:
    return "\n".join([asset("base.css"), *own])


def script_with(*own: str) -> str:
    return "\n".join(['"use strict";', *map(asset, _SCRIPTS), *own])
