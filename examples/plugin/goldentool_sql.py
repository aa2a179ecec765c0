"""A rule, a target and an importer for a feature that turns questions into SQL."""

import re
from collections.abc import Iterator

import sqlglot
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.simplify import simplify

from goldentool import extend

_HEADING = re.compile(r"^-- *([\w./-]+): *(.+\?)\s*$", re.MULTILINE)


class SameQuery(extend.Rule, frozen=True):
    """Layout, comments, letter case and the order of conditions may differ."""

    requirement = "is the approved query, however it is written"
    applies_to = "string"

    dialect: str | None = None

    def _canonical(self, sql: str) -> str:
        trees = [
            normalize_identifiers(tree, self.dialect) for tree in sqlglot.parse(sql, self.dialect) if tree
        ]
        return "; ".join(
            simplify(tree, dialect=self.dialect).sql(self.dialect, comments=False) for tree in trees
        )

    def differences(self, pair: extend.Pair) -> Iterator[extend.Difference]:
        approved = self._canonical(pair.approved)
        try:
            if (actual := self._canonical(pair.actual)) != approved:
                yield extend.Difference(f"expected {approved}, got {actual}")
        except sqlglot.errors.SqlglotError:
            yield extend.Difference("it is not SQL")


class Arguments(extend.Target, frozen=True):
    """A program that takes its input as arguments: {"question": "Who?"} becomes --question=Who?."""

    command: list[str]

    def call(self, site: extend.Site, call: extend.TargetCall) -> extend.Outcome:
        if not isinstance(call.input, dict):
            raise extend.NoVerdict("the input must be an object, whose keys name the options")
        return site.run([*self.command, *(f"--{key}={value}" for key, value in call.input.items())], call)


class SqlExamples(extend.Importer, frozen=True):
    """A .sql file in which each query follows a comment: `-- ID: QUESTION?`."""

    def recognises(self, head: str) -> bool:
        return bool(_HEADING.search(head))

    def read(self, lines: Iterator[str], path: str) -> Iterator[extend.Trace]:
        text = "".join(lines)
        headings = list(_HEADING.finditer(text))
        if re.search(r"(?m)^\s*(?!--)\S", text[: headings[0].start()] if headings else text):
            raise extend.BadFile(path, "its first query has no comment `-- ID: QUESTION?` above it")
        for heading, following in zip(headings, [*headings[1:], None], strict=False):
            line = text.count("\n", 0, heading.start()) + 1
            sql = text[heading.end() : following and following.start()].strip().replace("\r\n", "\n")
            if not sql:
                raise extend.BadFile(path, f"{heading[1]} has no query", line)
            yield extend.Trace(line, heading[1], {"question": heading[2]}, extend.Outcome(sql))
