"""The `effect` check: something observed in the world, before and after a run."""

from msgspec import UNSET

from goldentool.core.paths import require_path
from goldentool.core.record import Argv, Count, Record, Text
from goldentool.core.values import Json


class Query(Record, frozen=True):
    """`database` is a SQLite file or a SQLAlchemy URL. The query names its parameters as :name."""

    database: Text
    query: Text


class Effect(Record, frozen=True):
    """`params` maps a name to a path into {input, output, tools}."""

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
