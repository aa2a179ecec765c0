"""Observing the world for an `effect` check. A run's values are only ever bound as parameters."""

import hashlib
import os
import re
import time
from contextlib import closing
from urllib.parse import quote

from goldentool.checks.assertions.evidence import Observation
from goldentool.model.effects import Effect, Query
from goldentool.model.errors import NoVerdict
from goldentool.model.names import require_file_name
from goldentool.model.paths import find
from goldentool.model.values import Json, as_text, is_number, json_or_text
from goldentool.providers.transport import Request, send
from goldentool.running.processes import Bounds, Processes, how_it_ended
from goldentool.running.targets.http import expand

_PARAMETER = re.compile(r"(?<!\$)\{(\w+)\}")


def observe(effect: Effect, run: dict[str, Json], processes: Processes, bounds: Bounds) -> Observation:
    params = {}
    for name, path in effect.params.items():
        found = find(path, run)
        if len(found) != 1:
            raise NoVerdict(
                f"the effect's parameter {name} needs one value at {path}, and the run has {len(found)}"
            )
        params[name] = found[0][1]
    if effect.sql:
        return _query(effect.sql, params, processes.root, bounds.seconds)
    if effect.http:
        url = _fill(
            expand(effect.http), {name: quote(as_text(value), safe="") for name, value in params.items()}
        )
        if any(value in (".", "..") for value in params.values()):
            raise NoVerdict("a parameter of the effect's URL is . or .., which would name another resource")
        return Observation(send(url, Request("GET", "", {}, b""), bounds.seconds).status)
    if effect.file:
        return Observation(_file_digest(effect.file, params, processes.root))
    assert effect.command
    # Only a whole argument is replaced, so a value never becomes a part of a script.
    argv = [
        as_text(params[arg[1:-1]]) if _PARAMETER.fullmatch(arg) and arg[1:-1] in params else arg
        for arg in effect.command[1:]
    ]
    env = {f"GOLDENTOOL_PARAM_{name.upper()}": as_text(value) for name, value in params.items()}
    try:
        ended = processes.run([effect.command[0], *argv], env, b"", bounds)
    except NoVerdict as error:
        raise NoVerdict(f"the effect's command: {error}") from None
    if ended.code < 0:
        raise NoVerdict(f"the effect's command {how_it_ended(ended.code, ended.log)}")
    return Observation(
        {"exit": ended.code, "stdout": json_or_text(ended.output.decode(errors="replace").strip())}
    )


def _fill(template: str, texts: dict[str, str]) -> str:
    try:
        return _PARAMETER.sub(lambda name: texts[name[1]], template)
    except KeyError as error:
        raise NoVerdict(f"the effect uses {{{error.args[0]}}}, which its params lack") from None


def _file_digest(template: str, params: dict[str, Json], root: str) -> str | None:
    texts = {name: as_text(value) for name, value in params.items()}
    try:
        for text in texts.values():
            require_file_name(text)
        with open(os.path.join(root, _fill(expand(template), texts)), "rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise NoVerdict(f"cannot read the effect's file: {error}") from None


def _query(sql: Query, params: dict[str, Json], root: str, seconds: float) -> Observation:
    """One cell is that value; anything else is a list of rows."""
    database = expand(sql.database).removeprefix("sqlite:///")
    bound = {
        name: as_text(value) if isinstance(value, dict | list) else value for name, value in params.items()
    }
    if "://" in database:
        columns, rows = _by_url(database, sql.query, bound)
    else:
        columns, rows = _sqlite(os.path.join(root, database), sql.query, bound, seconds)
    table = [dict(zip(columns, map(_cell, row), strict=True)) for row in rows]
    return Observation(table[0][columns[0]] if len(table) == len(columns) == 1 else table, len(table))


def _cell(value: object) -> Json:
    from decimal import Decimal

    if isinstance(value, Decimal):
        return json_or_text(str(value))
    if isinstance(value, bytes):
        return value.hex()
    return (
        value
        if value is None or isinstance(value, str | bool | dict | list) or is_number(value)
        else str(value)
    )


def _sqlite(path: str, query: str, params: dict[str, Json], seconds: float) -> tuple[list[str], list[Json]]:
    import sqlite3

    deadline = time.monotonic() + seconds
    try:
        with closing(sqlite3.connect(f"file:{quote(path)}?mode=ro", uri=True)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            cursor = db.execute(query, params)
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
    except (sqlite3.Error, OverflowError) as error:
        raise NoVerdict(f"the effect's query on {os.path.basename(path)} failed: {error}") from None


def _by_url(url: str, query: str, params: dict[str, Json]) -> tuple[list[str], list[Json]]:
    try:
        import sqlalchemy
    except ImportError:
        raise NoVerdict("a database URL needs the `sql` extra and its driver: pip install '.[sql]'") from None
    try:
        # Nothing is committed, so a query cannot change what it observes.
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as db:
            result = db.execute(sqlalchemy.text(query), params)
            return list(result.keys()), list(result.fetchall())
    except (sqlalchemy.exc.SQLAlchemyError, ImportError) as error:
        raise NoVerdict(f"the effect's query failed: {str(error).splitlines()[0]}") from None
