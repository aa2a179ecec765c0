"""How `meaning` and `prose` do on labelled pairs.

The summaries are from SummEdits (Laban and others, EMNLP 2023) and the answers from EVOUNA (Wang and others,
NeurIPS 2023); both are Apache-2.0, and labelled by those projects' annotators. A hash of the approved summary
or of the question parts them into halves. The method was developed on the first, and last tuned on both.
"""

import gzip
import hashlib
import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measuring import Score
from goldentool.compare.rule import Pair
from goldentool.compare.rules.meaning import Meaning
from goldentool.compare.rules.prose import Prose
from goldentool.core.errors import NoVerdict
from goldentool.providers.entailment import infer

Row = dict[str, Any]
HALVES = ("first", "second")


def load(data: Path, kind: str, half: str) -> list[Row]:
    with gzip.open(data / "meaning-pairs" / f"{kind}.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    sides = (hashlib.md5(row.get("question", row["approved"]).encode()).digest()[0] % 2 for row in rows)
    return [row for row, side in zip(rows, sides, strict=True) if HALVES[side] == half]


def by_meaning(model: str, row: Row) -> bool | None:
    is_answer = "question" in row
    rule = Meaning(may_add=is_answer, question="$.question" if is_answer else None, model=model)
    threshold = rule.threshold_for(row["approved"])
    try:
        return rule.support(Pair(row["approved"], row["actual"]), row, ".", threshold).score < threshold
    except NoVerdict:
        return None


def by_prose(row: Row) -> bool:
    return bool(Prose(may_add="question" in row).differences(Pair(row["approved"], row["actual"])))


def table(data: Path, model: str) -> Iterator[str]:
    infer(model, [("It is loaded.", "It is not timed.")])
    yield "| pairs | half | rule | false alarms | caught | balanced accuracy | ms a pair |"
    yield "| --- | --- | --- | --- | --- | --- | --- |"
    for kind in ("summaries", "answers"):
        for half in HALVES:
            rows = load(data, kind, half)
            for name, flags in (("meaning", partial(by_meaning, model)), ("prose", by_prose)):
                start = time.perf_counter()
                found = Score.of((row["good"], flags(row)) for row in rows)
                each = 1000 * (time.perf_counter() - start) / len(rows)
                yield f"| {kind} | {half} | {name} | {found} | {found.balanced:.1%} | {each:.0f} |"
