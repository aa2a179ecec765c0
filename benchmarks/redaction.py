"""Misses, false hits and speed of redaction, on public traces: python -m benchmarks.redaction DATA_FOLDER"""

import argparse
import base64
import gzip
import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from stdnum import iban

from goldentool.core.config import Redaction
from goldentool.core.values import Json
from goldentool.redaction.redactor import Redactor

PLANTED = 200
# Looser than redaction's own patterns, and with no checksum. The data's passwords are named outright.
PRESENT = {
    "email address": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "account in IBAN form": r"\b[A-Z]{2}\d\d[A-Z]{0,4}\d{10,26}\b",
    "password": r'"password": ?"([^"]+)"',
}


def traces(data: Path) -> Iterator[Json]:
    for name in ("airline-agent", "assistant-agents"):
        with gzip.open(data / name / "runs.jsonl.gz") as lines:
            yield from (json.loads(line)["messages"] for line in lines)
    yield from map(json.loads, (data / "provider-responses/responses.jsonl").read_text().splitlines())
    for path in sorted([*data.glob("otel-traces/*.json"), *data.glob("peer-exports/*.json")]):
        yield json.loads(path.read_text())


def text_of(value: Json) -> str:
    return re.sub(r"\\+[nrt]", " ", json.dumps(value, ensure_ascii=False)).replace("\\", "")


def kinds(draw: random.Random) -> dict[str, tuple[Callable[[], str], list[str]]]:
    """For each, what makes a value, and the texts that it is put in."""

    def digits(*forms: str) -> str:
        return re.sub("[#N]", lambda m: str(draw.randint(0 if m[0] == "#" else 2, 9)), draw.choice(forms))

    def word(letters: str = "abcdefghijkmnopqrstuvwxyzABCDEFGH23456789") -> str:
        return "".join(draw.choices(letters, k=draw.randint(8, 20)))

    def account() -> str:
        number = digits("#" * 18)
        number = f"de{iban.calc_check_digits(f'DE00{number}')}{number}"
        return draw.choice([number, iban.format(number).lower()])

    phones = "+1 N## N## ####|+447#########|+33 6 ## ## ## ##|+91 9#### #####|(N##) N##-####|N##-N##-####"
    return {
        "password in a URL": (word, ["redis://:{}@10.0.0.5:6379", "url='mongodb+srv://svc:{}@db/x'"]),
        "Basic credentials": (
            lambda: base64.b64encode(f"{word()}:{word()}".encode()).decode(),
            ["Authorization: Basic {}", "headers={{'authorization': 'Basic {}'}}"],
        ),
        "signature of a URL": (
            lambda: quote(base64.b64encode(draw.randbytes(32)), safe=""),
            ["https://s3.example/k?X-Amz-Signature={}", "(https://blob.example/k?sp=r&sig={}&se=1)"],
        ),
        "named password": (word, ["PGPASSWORD={} pg_dump", "db_password: {}", '{{"adminPassword": "{}"}}']),
        "encoded email address": (lambda: f"{word()}%40mail.org", ["/unsubscribe?e={}&l=2", "mailto%3A{}"]),
        "lower-case IBAN": (account, ["send it to {} today", "iban={}"]),
        "social security number": (
            lambda: digits("N##-N#-N###", "N## N# N###", "N##N#N###"),
            ["My SSN is {}.", "Social Security No: {}", "Mine is {}, thanks"],
        ),
        "phone number": (
            lambda: digits(*phones.split("|"), "07### ######", "N##N######"),
            ["You can reach me at {}.", "Tel. {}", "Mine is {}, thanks"],
        ),
        "bank account number": (
            lambda: digits("N#######", "00##########", "N###-####-##"),
            ["Account no. {}", "wire it to my checking account {} please", "Mine is {}, thanks"],
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    runs = list(traces(parser.parse_args().data))
    redactor, started = Redactor(Redaction(), b"benchmark"), time.process_time()
    scans = [redactor.scan([run]) for run in runs]
    results = [found.apply(run) for found, run in zip(scans, runs, strict=True)]
    print(f"{len(runs)} traces, redacted in {time.process_time() - started:.1f} s of CPU\n")

    present, missed, others = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for run, found, result in zip(runs, scans, results, strict=True):
        before, after, known = text_of(run), text_of(result), set()
        for kind, pattern in PRESENT.items():
            known |= (values := set(re.findall(pattern, before)))
            present[kind] += len(values)
            missed[kind] += sum(value in after for value in values)
        hits = ((hole[1:].partition(":")[0], value) for value, hole in found.replacements.items())
        others.update(hit for hit in hits if hit[1] not in known)
    print("| in the traces | values | missed |\n| --- | --- | --- |")
    print(*(f"| {kind} | {present[kind]} | {missed[kind]} |" for kind in PRESENT), sep="\n")
    print("\nOther hits, to be read for false ones. The presets' are only counted:")
    presets = ("NAME", "ADDRESS", "BIRTH_DATE")
    print(Counter(kind for kind, _ in others.elements() if kind in presets))
    print(*(f"{n} {kind} {value!r}" for (kind, value), n in others.items() if kind not in presets), sep="\n")

    draw = random.Random(0)
    texts = [m["content"] for run in runs[:1766] for m in run if isinstance(m.get("content"), str)]
    print(f"\n| planted | missed of {PLANTED} |\n| --- | --- |")
    for kind, (make, frames) in kinds(draw).items():
        left = Counter[str]()
        for _ in range(PLANTED):
            words, value, frame = draw.choice(texts).split(" "), make(), draw.choice(frames)
            words.insert(draw.randint(0, len(words)), frame.format(value))
            text = " ".join(words)
            left[frame] += value in text_of(redactor.scan([text]).apply(text))
        print(f"| {kind} | {left.total()} |", *(f"{n} in {frame!r}" for frame, n in left.items() if n))


if __name__ == "__main__":
    main()
