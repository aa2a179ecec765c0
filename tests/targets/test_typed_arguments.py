"""A parameter annotated with a Pydantic model or a dataclass gets one."""

import os

import pytest

DATACLASSES = """
import datetime, enum, functools
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Dict, List, Optional
if TYPE_CHECKING:
    from nowhere import Hidden

class Size(enum.Enum):
    BIG = "big"

@dataclass
class Line:
    price: Decimal
    size: Size = Size.BIG

@dataclass
class Order:
    id: int
    lines: List[Line] = field(default_factory=list)
    due: Optional[datetime.date] = None
"""
MODELS = """
import datetime, pydantic
class Query(pydantic.BaseModel):
    model_config = {"strict": True}
    query: str
    day: datetime.date | None = None
"""
OLD_PYTHON = os.environ.get("GOLDENTOOL_TEST_OLD_PYTHON")
FUTURE = "from __future__ import annotations\n"


def outcome(lab, source, input, output, code=0, **keys):
    lab.app(source, **keys)
    lab.fixture("a", input, output)
    return lab.run(code=code)["a"]


@pytest.mark.parametrize("start", ["", FUTURE])
def test_the_whole_input_becomes_nested_dataclasses(lab, start):
    source = """
def run(order: Order):
    return [str(order.lines[0].price * 2), order.lines[0].size.name, order.due.year]
"""
    input = {"id": 1, "lines": [{"price": "1.10", "size": "big"}], "due": "2031-02-03"}
    outcome(lab, start + DATACLASSES + source, input, ["2.20", "BIG", 2031])


@pytest.mark.parametrize("old", [False, True])
def test_each_keyword_is_converted_on_its_own(lab, old):
    python = old and (OLD_PYTHON or pytest.skip("GOLDENTOOL_TEST_OLD_PYTHON names no interpreter"))
    source = """
@functools.lru_cache(maxsize=0)
def run(orders: list[Order], by: Dict[str, Order], last: Optional[Order], other: Hidden, count: int):
    return [orders[0].id, by["x"].id, last, other, count]
"""
    input = {"orders": [{"id": 1}], "by": {"x": {"id": 2}}, "last": None, "other": {"id": 3}, "count": "4"}
    target = {"python": "app:run"} | ({"interpreter": python} if python else {})
    outcome(lab, FUTURE + DATACLASSES + source, input, [1, 2, None, {"id": 3}, "4"], target=target)


@pytest.mark.parametrize(
    "input", [{"query": "hi"}, {"query": {"query": "hi"}}, {"query": "hi", "day": "2031-02-03"}]
)
def test_a_model_is_made_whether_or_not_a_field_has_the_parameters_name(lab, input):
    pytest.importorskip("pydantic")
    outcome(lab, FUTURE + MODELS + "async def run(query: Query | None): return query.query", input, "hi")


@pytest.mark.parametrize(
    ("kind", "input", "message"),
    [
        ("Order", {"id": "1"}, "it.id: expected int, found str"),
        ("Order", {"id": 1, "lines": [{}]}, "it.lines[0]: Line.__init__() missing 1 required"),
        ("Order", {"id": 1, "colour": "red"}, "unexpected keyword argument 'colour'"),
        ("Order", "text", "it: expected an object for Order, found str"),
        ("List[Query]", [{"day": None}], "it[0].query: Field required"),
    ],
)
def test_input_that_does_not_fit_is_an_error_that_says_where(lab, kind, input, message):
    pytest.importorskip("pydantic")
    source = DATACLASSES + MODELS + f"def run(it: {kind}): return 1"
    error = outcome(lab, source, input, 1, code=1)["error"]
    assert "app:run cannot be given its arguments" in error and message in error


@pytest.mark.parametrize(
    "body", ['order["id"]', 'order.get("id")', "Order(**order).id", "1 if isinstance(order, dict) else 2"]
)
def test_a_function_that_uses_a_dict_despite_its_annotation_keeps_it(lab, body):
    outcome(lab, DATACLASSES + f"def run(order: Order): return {body}", {"id": 1}, 1)


def test_a_check_gets_them_too_and_reported_calls_are_not_copied(lab):
    source = """
def run(id, tool_calls: List[Order]):
    tool_calls.append({"name": "find"})
    return {"id": id}
def check(output: Order, input: Order, expected: Order):
    return output.id == input.id == expected.id
"""
    checks = [{"python": "app:check"}, {"tool_called": "find"}]
    outcome(lab, DATACLASSES + source, {"id": 1}, {"id": 1}, checks=checks)
