"""Pairs of texts with known verdicts, as JSON Lines, a JSON array or CSV."""

from collections.abc import Iterator
from itertools import chain

from msgspec import UNSET

from goldentool.calibration.rates import LabelledPair, has_both_kinds, split
from goldentool.core.errors import BadFile, faults_of
from goldentool.core.values import Json, as_text, brief
from goldentool.store.json_values import read_values
from goldentool.store.lines import name_of, opening, read_lines
from goldentool.store.table import Row, split_table

_SHAPES = (("approved", "actual", "acceptable"), ("a", "b", "same_meaning"), ("approved", "actual", "good"))
_VERDICTS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_pairs(path: str) -> list[LabelledPair]:
    name, lines = name_of(path), read_lines(path)
    head = opening(lines, name, "pair")
    is_json = head[-1].lstrip()[0] in "{[" and not path.lower().endswith((".csv", ".tsv"))
    pairs = []
    for line, where, value in (read_values if is_json else _read_rows)(chain(head, lines), name):
        with faults_of(name, line, where):
            pairs.append(_pair(line, value))
    if not has_both_kinds(pairs):
        found = f"all are {'acceptable' if pairs[0].acceptable else 'regressed'}" if pairs else "it has none"
        raise BadFile(name, f"calibration needs both acceptable and regressed pairs, and {found}")
    return pairs


def read_halves(path: str) -> tuple[list[LabelledPair], list[LabelledPair]]:
    """The pairs that choose a threshold, and those that are held out to measure it."""
    halves = split(read_pairs(path))
    if not all(map(has_both_kinds, halves)):
        cause = "too few pairs to hold any out: each kind needs at least two different approved texts"
        raise BadFile(path, cause)
    return halves


def _key(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _read_rows(lines: Iterator[str], path: str) -> Iterator[tuple[int, str, Json]]:
    def header(rows: list[Row]) -> tuple[float, int]:
        def fit(row: Row) -> int:
            return max(len(set(shape) & set(map(_key, row[1]))) for shape in _SHAPES)

        best = max(rows, key=fit)
        return fit(best), best[0]

    (first, names), rows, _ = split_table(lines, path, header)
    keys = [_key(name) for name in names if name]
    if len(set(keys)) < len(keys):
        raise BadFile(path, f"two columns are named {max(keys, key=keys.count)!r}; rename one", first)
    for line, cells in rows:
        yield line, "", dict(zip(map(_key, names), cells, strict=True))


def _pair(line: int, value: Json) -> LabelledPair:
    shape = next((s for s in _SHAPES if isinstance(value, dict) and value.keys() >= set(s)), None)
    if shape is None:
        is_object = isinstance(value, dict)
        found = f"its keys are {brief(list(value), 80)}" if is_object else f"this is {brief(value)}"
        raise ValueError(f"a pair has approved, actual and acceptable, or a, b and same_meaning; {found}")
    approved, actual, verdict = (value[key] for key in shape)
    for key in shape[:2]:
        if not isinstance(value[key], str):
            raise ValueError(f"{key} is text, not {brief(value[key], 40)}")
    acceptable = _VERDICTS.get(as_text(verdict).strip().lower())
    if acceptable is None:
        raise ValueError(f"{shape[2]} is true or false, not {brief(verdict, 40)}")
    question = as_text(value.get("question") or "")
    return LabelledPair(line, approved, actual, acceptable, value.get("input", UNSET), question)
