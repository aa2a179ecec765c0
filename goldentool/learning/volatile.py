"""Ids and times that a run makes up, as opposed to those that it picks or extracts."""

import re

from goldentool.compare.tool_names import name_parts
from goldentool.core.values import as_text, is_number
from goldentool.learning.samples import FieldDraws

ID_NAMES = frozenset({"id", "uuid", "guid", "ulid", "nonce", "key", "token", "trace", "fingerprint", "etag"})
_RUN_NAMES = {"request", "req", "run", "trace", "span", "response", "correlation", "idempotency", "nonce"}
_TIMER_NAMES = {"latency", "elapsed", "took", "tokens"}
_STAMP_NAMES = {"timestamp", "ts", "created", "updated", "generated", "processed"}
INSTANT = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}(?::([0-9.]+))?(?:Z| ?UTC|[+-][0-9:]+)?"
)
_RUNS = re.compile("[A-Za-z0-9]{8,}").findall
_TURNS = re.compile("[0-9][A-Za-z]|[A-Za-z][0-9]").findall


def is_clock(sample: FieldDraws) -> bool:
    """When the run happened, or what it took."""
    name = set(name_parts(sample.key))
    if all(map(is_number, sample.values)):
        if name & _TIMER_NAMES or ("ms" in name and name & {"duration", "time"}):
            return True
        epoch = all(1e9 < value < 4e9 or 1e12 < value < 4e12 for value in sample.values)
        return epoch and bool(name & (_STAMP_NAMES | {"time"}))
    instants = [match for match in map(INSTANT.fullmatch, sample.values) if match]
    if len(instants) < len(sample.values) or any(map(sample.input_holds, sample.values)):
        return False
    # A time that was chosen, such as an appointment, falls on a whole minute.
    return bool(name & _STAMP_NAMES) or any((match[1] or "").strip("0.") for match in instants)


def _looks_random(text: str) -> bool:
    return any(len(_TURNS(run)) > 1 for run in _RUNS(text))


def is_fresh_id(sample: FieldDraws) -> bool:
    texts = list(map(as_text, sample.values))
    if len(set(texts)) < len(texts) or any(" " in text for text in texts):
        return False
    name = name_parts(sample.key)
    named = bool(name) and name[-1] in ID_NAMES
    if named and _RUN_NAMES.intersection(name):
        return True
    coded = len(texts) > 2 and min(map(len, texts)) > 3 and any(map(str.isdigit, "".join(texts)))
    random = sum(map(_looks_random, texts))
    if not (named and (coded or random)) and not (2 * random > len(texts) and min(map(len, texts)) >= 12):
        return False
    # A value in the input, or one that another draw read in a tool result, was picked.
    return not any(map(sample.input_holds, texts)) and not any(
        text in as_text(draw.results)
        for text in texts[:2]
        for draw, own in zip(sample.draws, texts, strict=True)
        if own != text
    )
