"""A pydantic-evals dataset, in YAML or JSON."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.accounting import Account, Fields
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.values import Json, as_text
from goldentool.importers.built_in import BuiltInFormat
from goldentool.importers.naming import portable
from goldentool.providers.calls import label

_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}


class PydanticDataset(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        cases = value.get("cases")
        return isinstance(cases, list) and any(isinstance(case, dict) and "inputs" in case for case in cases)

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        dataset = account.fields(value, "$")
        cases, shared = dataset.each("cases"), [item for item, _ in dataset.each("evaluators")]
        dataset.drop(("$schema", "name", "report_evaluators"))
        dataset.close()
        for case in (account.fields(*item) for item in cases):
            id, given = portable(label(case.take("name"))), case.take("inputs", default=UNSET)
            stated = _stated(case, shared)
            case.drop(["metadata"])
            case.close()
            account.settle(Outcome())
            yield Trace(line, id, given, stated=stated)


def _stated(case: Fields, shared: list[Json]) -> dict[str, Json]:
    output, checks = case.take("expected_output"), []
    for evaluator in [item for item, _ in case.each("evaluators")] + shared:
        is_named = isinstance(evaluator, dict) and len(evaluator) == 1
        name, options = next(iter(evaluator.items())) if is_named else (as_text(evaluator)[:60], None)
        if name in case.account.ignored or name == "EqualsExpected":
            continue
        if check := _check(name, options):
            checks.append(check)
        else:
            case.account.note(name, f"the evaluator {name} has no check like it here, and is left out")
    stated = {"expect": {} if output is None else {"output": output}, "checks": checks}
    return {key: item for key, item in stated.items() if item}


def _check(name: str, options: Json) -> Json:
    """An evaluator is written with its first argument bare, or with all of them by name."""
    named = options if isinstance(options, dict) else {"value": options, "type_name": options}
    value = named.get("value", UNSET)
    if name == "Equals" and value is not UNSET:
        return {"schema": {"const": value}}
    if name == "Contains" and value and isinstance(value, str):
        return {
            "contains": value if named.get("case_sensitive", True) else {"text": value, "ignore_case": True}
        }
    if name == "IsInstance" and (kind := _TYPES.get(as_text(named.get("type_name")))):
        return {"schema": {"type": kind}}
    return None
