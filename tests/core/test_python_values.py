import collections
import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import types
import uuid

import msgspec
import pydantic
import pytest

from goldentool.core.values import as_json

SETS = """
import dataclasses, datetime, enum, msgspec, pydantic

WORDS = "atlas poetry crime travel history comics cookery music".split()
PAIRS = {frozenset(pair) for pair in zip(WORDS, WORDS[1:])}
Genre = enum.Enum("Genre", WORDS)

class Tag(pydantic.BaseModel, frozen=True):
    words: frozenset[str]

@dataclasses.dataclass(frozen=True)
class Shelf:
    words: frozenset

class Struct(msgspec.Struct, rename="camel"):
    all_words: set

class Labels(pydantic.BaseModel, extra="allow", serialize_by_alias=True):
    aliased: set[str] = pydantic.Field(set(WORDS), alias="Aliased")
    below: dict[int, list[set[str]]] = {1: [set(WORDS)]}
    nested: set[frozenset[str]] = PAIRS
    models: set[Tag] = {Tag(words=pair) for pair in PAIRS}
    shelf: Shelf = Shelf(frozenset(WORDS))
    root: pydantic.RootModel[set[str]] = pydantic.RootModel[set[str]](set(WORDS))
    others: set[Genre | datetime.date | None] = {*Genre, datetime.date(2024, 1, 2), None}

    @pydantic.computed_field
    def computed(self) -> set[str]:
        return set(WORDS)

def run(_):
    in_tuples = {(1, pair) for pair in PAIRS}
    return [set(WORDS), PAIRS, in_tuples, set(map(Shelf, PAIRS)), Struct(PAIRS), Labels(more=set(WORDS))]
"""


def test_a_set_at_any_depth_is_the_same_under_every_seed_to_a_run_and_to_the_api(lab):
    lab.app(SETS, target={"python": "app:run", "env": {"PYTHONHASHSEED": "1"}})
    lab("justify", "-m", "set up")
    lab("add", "bot/a", "--input", "0", "--call", "-m", "why", "--yes")
    lab.ruleset(target={"python": "app:run", "env": {"PYTHONHASHSEED": "2"}})
    lab.run()
    script = "import app, goldentool; assert goldentool.load_ruleset('bot').check('a', app.run(0))"
    lab.checkout.sh("python", "-c", script, env={"PYTHONHASHSEED": "3"})


class Sizes(pydantic.BaseModel):
    numbers: set[int]
    ranked: set[str]

    @pydantic.field_serializer("ranked")
    def longest_first(self, ranked):
        return sorted(ranked, key=len, reverse=True)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({1, 2, 10}, [1, 10, 2]),
        ({"b", "a b", "a"}, ["a b", "a", "b"]),
        (Sizes(numbers={8, 1, 2}, ranked={"a", "bb"}), {"numbers": [8, 1, 2], "ranked": ["bb", "a"]}),
    ],
)
def test_a_set_whose_order_never_varied_keeps_the_order_that_fixtures_hold(value, expected):
    assert as_json(value) == expected


@pytest.mark.parametrize(
    "value",
    [
        b"\x00\xff",
        (1, collections.namedtuple("Point", "x y")(1, 2)),
        decimal.Decimal("1.10"),
        datetime.date(2024, 1, 2),
        *(datetime.timedelta(seconds=n) for n in (0, 1.5, 86_400, 90_000, -1)),
        {uuid.UUID(int=1): 1, 2: 2, enum.Enum("Key", {"A": "a"}).A: 3},
        enum.IntEnum("Level", "LOW").LOW,
        dataclasses.make_dataclass("Row", ["a"])([1]),
        msgspec.defstruct("Row", [("a_b", int), ("c", int, 0)], rename="camel", omit_defaults=True)(1),
    ],
)
def test_other_values_become_what_msgspec_makes_of_them(value):
    assert json.dumps(as_json(value)) == json.dumps(msgspec.to_builtins(value))


def test_times_paths_and_mappings():
    noon = datetime.datetime(2024, 1, 2, 12, tzinfo=datetime.UTC)
    given = types.MappingProxyType({"at": noon, "in": pathlib.PurePosixPath("a/b")})
    assert as_json(given) == {"at": "2024-01-02T12:00:00+00:00", "in": "a/b"}


@pytest.mark.parametrize("value", [object(), float("inf"), {1: 0, "1": 0}, {(1, 2): 0}, "\ud800"])
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises(ValueError):
        as_json([value])
