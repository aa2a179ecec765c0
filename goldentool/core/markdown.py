"""A user's words in GitHub's Markdown, where they cannot act. Each result is one line."""

import re

from goldentool.core.plain import one_line

COMMENT_LIMIT = 65_536

# Entities, unlike backslashes, also work inside HTML such as <summary>. GitLab runs a leading /word.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=:/]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")
_NAMED = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# GitHub finds mentions, references, links, emoji and formulas after it has undone any escape,
# and skips only code.
_LINKED = re.compile(r"@\w|#\d|://|\bwww\.|\bgh-\d|:[\w+-]+:|\$", re.IGNORECASE)
_TIME = re.compile(r"[\dT.+Z-]*\d:\d\d:[\d.:+Z-]+[,;]?")


def _escaped(line: str) -> str:
    line = _MARKUP.sub(lambda mark: _NAMED.get(mark[0]) or f"&#{ord(mark[0])};", line)
    return _LIST_NUMBER.sub(lambda number: f"{number[1]}&#{ord(number[2])};", line)


def _span(line: str) -> str:
    # In backticks a | needs an escape in a table, which shows anywhere else.
    if line != line.strip() or re.search(r"[`|<]", line):
        return f"<code>{_escaped(line).replace(':', '&#58;').replace('@', '&#64;')}</code>"
    return f"`{line}`" if line else ""


def text(words: str) -> str:
    """For prose or a table's cell. Line breaks become spaces."""
    return " ".join(
        _span(word) if _LINKED.search(word) and not _TIME.fullmatch(word) else _escaped(word)
        for word in one_line(re.sub(r"[\r\n]+", " ", words)).split()
    )


def code(value: str) -> str:
    """For an inline value, in a table or outside one. A line break shows as \\n."""
    return _span(one_line(value))
