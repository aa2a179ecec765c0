"""Reading a database for an `effect` check: SQLite itself, and any other through SQLAlchemy."""

import math
import os
import queue
import sqlite3
import threading
import time
from contextlib import closing
from decimal import Decimal
from typing import TypeAlias
from urllib.parse import quote

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, as_text, json_or_text

_Table: TypeAlias = tuple[list[str], list[Json]]


def query(database: str, sql: str, params: dict[str, Json], root: str, seconds: float) -> tuple[Json, int]:
    """The answer, and its number of rows. One cell is that value; anything else is a list of rows."""
    database = database.removeprefix("sqlite:///")
    bound = {name: as_text(v) if isinstance(v, dict | list) else v for name, v in params.items()}
    if "://" in database:
        columns, rows = _by_url(database, sql, bound, seconds)
    else:
        columns, rows = _sqlite(os.path.join(root, database), sql, bound, seconds)
    if not columns:
        raise NoVerdict("the effect's query selects nothing")
    if len(set(columns)) < len(columns):
        raise NoVerdict(f"the effect's query has two columns named {max(columns, key=columns.count)}; use AS")
    table = [dict(zip(columns, map(_cell, row), strict=True)) for row in rows]
    return table[0][columns[0]] if len(table) == len(columns) == 1 else table, len(table)


def _cell(value: object) -> Json:
    if isinstance(value, Decimal):
        return json_or_text(str(value))
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, list):
        return list(map(_cell, value))
    is_json = isinstance(value, str | int | dict) or (isinstance(value, float) and math.isfinite(value))
    return value if value is None or is_json else str(value)


def _sqlite(path: str, query: str, params: dict[str, Json], seconds: float) -> _Table:
    deadline = time.monotonic() + seconds
    try:
        with closing(sqlite3.connect(f"file:{quote(path)}?mode=ro", uri=True)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            cursor = db.execute(query, params)
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
    except (sqlite3.Error, OverflowError) as error:
        raise NoVerdict(f"the effect's query on {os.path.basename(path)} failed: {error}") from None


def _by_url(url: str, query: str, params: dict[str, Json], seconds: float) -> _Table:
    try:
        import sqlalchemy
    except ImportError:
        raise NoVerdict("a database URL needs goldentool's `sql` extra, and the database's driver") from None
    answer: queue.Queue[_Table | Exception] = queue.Queue()

    def ask() -> None:
        try:
            # Nothing is committed, so a query cannot change what it observes.
            with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as db:
                result = db.execute(sqlalchemy.text(query), params)
                answer.put((list(result.keys()), list(result.fetchall())))
        except Exception as error:
            answer.put(error)

    # Drivers share no way to set a time limit.
    threading.Thread(target=ask, daemon=True).start()
    try:
        table = answer.get(timeout=seconds)
    except queue.Empty:
        raise NoVerdict(f"the effect's query timed out after {seconds:g} s") from None
    if isinstance(table, Exception):
        cause = str(table).partition("\n")[0]
        raise NoVerdict(f"the effect's query failed: {cause}")
    return table
