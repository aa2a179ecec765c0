"""`effect`: what the run did to the world. Its values are only ever bound as parameters."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from decimal import Decimal
from typing import Self
from urllib.parse import quote

from msgspec import UNSET

from goldentool.compare.check import Check, Layer, Violation, quoting_hint
from goldentool.compare.evidence import Evidence, World
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.names import require_file_name
from goldentool.core.paths import find, require_path
from goldentool.core.record import Argv, Count, Record, Text
from goldentool.core.values import Json, as_text, brief, equal, includes, is_number, json_or_text
from goldentool.providers.transport import Request, expand, send
from goldentool.store.queries import query

_PARAMETER = re.compile(r"(?<!\$)\{(\w+)\}")
_AGGREGATE = re.compile(
    r"(?is)\s*select\s+(?:count|sum|min|max|avg|exists)\s*\((?!.*\b(?:group|having|over|union)\b)"
)
_CANNOT_RUN = (126, 127)  # a shell's codes for a program that it cannot start
_SHELL = re.compile(r"(?:.*/)?(?:(?:ba|da|z|k)?sh|python[\d.]*)")


class Query(Record, frozen=True):
    """`database` is a SQLite file or a SQLAlchemy URL. The query names its parameters as :name."""

    database: Text
    query: Text


class Effect(Check, frozen=True):
    """`params` maps a name to a path into {input, output, tools}."""

    place = "effects"
    needs_output = False
    layer = Layer.EFFECTS

    sql: Query | None = None
    http: Text | None = None
    file: Text | None = None
    command: Argv | None = None
    params: dict[str, str] = {}
    before: Json = UNSET
    after: Json = UNSET
    rows: Count | None = None
    changed: bool | None = None
    delta: int | float | None = None

    def __post_init__(self) -> None:
        self.one_of_keys("sql", "http", "file", "command")
        if self.after is UNSET and self.rows is None and self.changed is None and self.delta is None:
            raise ValueError("an effect needs after, rows, changed or delta to be able to fail")
        if self.after == {}:
            raise ValueError("after: {} holds for any object, so it cannot fail")
        if self.rows is not None and not self.sql:
            raise ValueError("rows counts the rows of an sql query")
        for name, path in self.params.items():
            require_path(path)
            if self.looks_before and not path.startswith("$.input"):
                raise ValueError(
                    f"the parameter {name} must come from $.input: "
                    "before, changed and delta are observed when there is no output yet"
                )

    @property
    def looks_before(self) -> bool:
        return self.before is not UNSET or self.changed is not None or self.delta is not None

    def violations(self, evidence: Evidence) -> Iterator[Violation]:
        before = evidence.before.get(id(self), UNSET)
        if self.looks_before and before is UNSET:
            raise NoVerdict(
                "this run was made elsewhere, so nobody looked before it: "
                "such an effect can only use after and rows"
            )
        if self.before is not UNSET and not includes(before, self.before):
            state = f"expected {brief(self.before)}, found {brief(before)}"
            raise NoVerdict(f"the world was not ready: before the run, {state}")
        after, rows = self._observe(evidence.plain(), evidence.world)
        if self.after is not UNSET and not includes(after, self.after):
            message = f"after the run, expected {brief(self.after)}, found {brief(after)}"
            yield Violation("$.after", message + quoting_hint(self.after, after), self.after, after)
        if self.rows is not None and rows != self.rows:
            yield Violation("$.rows", f"expected {self.rows} rows, found {rows}", self.rows, rows)
        if self.changed is not None and (changed := not equal(before, after)) != self.changed:
            how = f"changed from {brief(before)} to" if changed else "still"
            yield Violation("$.changed", f"{how} {brief(after)}", self.changed, changed)
        if self.changed is False and self.command and after["exit"] in _CANNOT_RUN:
            raise NoVerdict(f"the effect's command exited with {after['exit']}, so it saw nothing")
        if self.changed is False and self.command and after["exit"] and self.after is UNSET:
            message = f"the command exited with {after['exit']}, so it may have seen nothing"
            yield Violation("$.changed", message, advisory=True)
        if self.delta is not None:
            # SUM over no rows is null.
            first, last = (0 if value is None else value for value in (before, after))
            if not (is_number(first) and is_number(last)):
                raise NoVerdict(f"delta needs numbers, but found {brief(before)} and then {brief(after)}")
            if Decimal(str(last)) - Decimal(str(first)) != Decimal(str(self.delta)):
                message = f"expected a change of {self.delta:+}, went from {first} to {last}"
                yield Violation("$.delta", message, self.delta, last - first)

    def look_before(self, evidence: Evidence) -> Json:
        return self._observe({"input": evidence.input}, evidence.world)[0] if self.looks_before else UNSET

    def _observe(self, run: dict[str, Json], world: World) -> tuple[Json, int | None]:
        """What is there, and for a query its number of rows."""
        params = {}
        for name, path in self.params.items():
            found = find(path, run)
            if len(found) != 1:
                raise NoVerdict(
                    f"the effect's parameter {name} needs one value at {path}, and the run has {len(found)}"
                )
            params[name] = found[0][1]
        if self.sql:
            return query(expand(self.sql.database), self.sql.query, params, world.root, world.seconds)
        texts = {name: as_text(value) for name, value in params.items()}
        if self.http:
            if any(value in ("", ".", "..") for value in params.values()):
                raise NoVerdict(
                    "a parameter of the effect's URL is empty, . or .., which names another resource"
                )
            url = _fill(expand(self.http), {name: quote(text, safe="") for name, text in texts.items()})
            return send(url, Request("GET", "", {}, b""), world.seconds).status, None
        if self.file:
            return _file_digest(self.file, texts, world.root), None
        assert self.command
        argv = _arguments(self.command, params)
        env = {f"GOLDENTOOL_PARAM_{name.upper()}": text for name, text in texts.items()}
        try:
            code, output = world.run_command(argv, env)
        except NoVerdict as error:
            raise NoVerdict(f"the effect's command: {error}") from None
        return {"exit": code, "stdout": json_or_text(output.decode(errors="replace").strip())}, None

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        query = self.sql.query if self.sql else ""
        if self.rows == 1 and self.after is UNSET and self.delta is None and _AGGREGATE.match(query):
            yield Doubt("has a query that gives one row whatever it finds", "after: 1")
        for name in () if self.command else self.params:
            meant = f":{name}" if self.sql else f"{{{name}}}"
            if self.sql and re.search(rf"""['"]%?:{re.escape(name)}%?['"]""", query):
                yield Doubt(f"has :{name} in quotes, where it is plain text", f"{meant} without them")
            elif meant not in (query or self.http or self.file or ""):
                yield Doubt(f"never uses its parameter {name}", meant)
        if self.file and re.search(r"^~|\*", self.file):
            yield Doubt("takes * and ~ as they stand, and so finds no file", "a command")
        if self.http and self.changed is False and self.after is UNSET and self.before is UNSET:
            yield Doubt("sees only the status, and not the body", "to add the status, as in after: 200")

    def implies(self, other: Self) -> bool:
        """The same observation, with more said about it."""
        now = self.plain()
        return self.params == other.params and all(
            key in now and equal(now[key], value) for key, value in other.plain().items()
        )


def _arguments(command: list[str], params: dict[str, Json]) -> list[str]:
    """Only a whole argument is replaced, so a value never becomes a part of a script, or an option."""
    argv: list[str] = []
    for argument in command:
        if whole := _PARAMETER.fullmatch(argument):
            if not argv or (_SHELL.fullmatch(argv[0]) and re.fullmatch(r"-\w*c", argv[-1])):
                raise NoVerdict(f"the effect's command would run {argument}; pass it as an argument")
            argument = _fill(argument, {name: as_text(value) for name, value in params.items()})
            if argument.startswith("-") and not is_number(params[whole[1]]) and "--" not in argv:
                raise NoVerdict(f"the effect's {whole[0]} starts with -, like an option; put -- before it")
        elif inside := [name for name in _PARAMETER.findall(argument) if name in params]:
            raise NoVerdict(
                f"the effect's command has {{{inside[0]}}} inside an argument, where no value is pasted; "
                f"make it an argument of its own, or read $GOLDENTOOL_PARAM_{inside[0].upper()}"
            )
        argv.append(argument)
    return argv


def _fill(template: str, texts: dict[str, str]) -> str:
    try:
        return _PARAMETER.sub(lambda name: texts[name[1]], template)
    except KeyError as error:
        raise NoVerdict(f"the effect uses {{{error.args[0]}}}, which its params lack") from None


def _file_digest(template: str, texts: dict[str, str], root: str) -> str | None:
    try:
        for text in texts.values():
            require_file_name(text)
        path = os.path.join(root, _fill(expand(template), texts))
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise ValueError(f"{template} is not a regular file")
        with open(path, "rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise NoVerdict(f"cannot read the effect's file: {error}") from None
