"""Each rule, check and importer at 1, 10 and 100 times a usual size: python -m benchmarks.growth [WORD...]

Growth is the CPU time at 100 times over that at 10 times, so 10 is linear. Memory is Python's peak.
"""

import json
import random
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from goldentool.compare.check import findings_of
from goldentool.compare.evidence import Evidence
from goldentool.compare.expectation import changes
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse
from goldentool.importers.reading import read_traces
from goldentool.store.yaml.writing import dump
from tests.importers import peer_samples as samples
from tests.importers.otel_samples import jaeger, otlp
from tests.importers.test_cassettes import call, har, user, vcr_yaml
from tests.service import chat

USUAL = 30  # items, sentences, calls, runs or steps
# A case is given its size, and gives the bytes of its input and the work.
Case = Callable[[int], tuple[int, Callable[[], str]]]
_fresh = count(1)  # so that no cache holds a text from the last round


def text(size: int, verb: str = "was sent", first: int = 0) -> str:
    lines = (
        f"Order A-{n} of ${n}.50 {verb} on {n % 28 + 1} March, and is not in depot {n * 7}."
        for n in range(first, first + size)
    )
    return " ".join(line + "\n\n" * (at % 5 == 4) for at, line in enumerate(lines))


def texts(size: int) -> tuple[str, str]:
    first = next(_fresh) * 10_000
    return text(size, first=first), text(size, "went out", first)


def rows(size: int, off: float = 0, ids: int = 0) -> list[Any]:
    return [
        {"id": f"A-{n + ids}", "price": n + off, "tags": ["a", "b"][:: -1 if off else 1]} for n in range(size)
    ]


def shuffled(items: list[Any]) -> list[Any]:
    return random.Random(0).sample(items, len(items))


def refunds(size: int, off: float = 0, ids: int = 0) -> list[ToolCall]:
    return [ToolCall(name, row, "ok") for row in rows(size // 2, off, ids) for name in ("find", "refund")]


def judged(rules: dict[str, Any], sides: Callable[[int], tuple[Any, Any]]) -> Case:
    def case(size: int) -> tuple[int, Callable[[], str]]:
        approved, actual = sides(size)
        ruleset, outcome, expect = (
            parse({"version": 1} | rules, RulesetFile),
            Outcome(actual),
            {"output": approved},
        )
        if isinstance(actual, list) and isinstance(actual[0], ToolCall):
            outcome, expect = Outcome("", tools=actual), {"tools": [each.plain() for each in approved]}
        fixture = parse({"input": 0, "expect": expect}, FixtureFile)

        def work() -> str:
            evidence = Evidence(0, outcome, None)  # type: ignore[arg-type]
            found = [finding for check in ruleset.checks for finding in findings_of(check, evidence)]
            found = found if ruleset.checks else changes(ruleset, fixture, outcome, 0).findings
            return "fails" if found else "passes"

        return 2 * len(json.dumps(expect)), work

    return case


def rule_cases() -> Iterator[tuple[str, Case]]:
    def at(path: str, rule: Any) -> dict[str, Any]:
        return {"compare": {path: rule}}

    below = {"compare": {"$": "unordered", "$[*].price": {"within": 0.5}, "$[*].tags": "unordered"}}
    numbers, words = at("$", ["unordered", {"within": 0.5}]), at("$", ["unordered", "normalized"])
    tools = {"compare_tools": {"compare": {"$.price": {"within": 0.5}}, "ignore": ["$.tags"]}}
    in_order = {"compare_tools": tools["compare_tools"] | {"order": "exact"}}
    for name, rules, sides in (
        ("exact", {}, lambda n: (rows(n), rows(n, 0.25))),
        ("ignore", {"ignore": ["$[*].price", "$[*].tags"]}, lambda n: (rows(n), rows(n, 0.25))),
        ("within", at("$", {"within": 0.5}), lambda n: ([*range(n)], [i + 0.25 for i in range(n)])),
        ("one_of", at("$[*].tags[*]", {"one_of": ["a", "b"]}), lambda n: (rows(n), rows(n))),
        ("normalized", at("$", "normalized"), lambda n: (text(n), text(n).upper())),
        ("prose", at("$", "prose"), texts),
        ("shape, of a text", at("$", "shape"), texts),
        ("shape, of a longer list", at("$", "shape"), lambda n: (rows(n), rows(2 * n, 0.25))),
        ("shape, of other items", at("$", "shape"), lambda n: (rows(n), [{"id": 1}] * n)),
        ("unordered", at("$", "unordered"), lambda n: (rows(n), shuffled(rows(n)))),
        ("unordered, rules below", below, lambda n: (rows(n), shuffled(rows(n, 0.25)))),
        ("unordered, rules below, other items", below, lambda n: (rows(n), shuffled(rows(n, 0.25, n)))),
        ("unordered, within", numbers, lambda n: ([*range(n)], shuffled([i + 0.25 for i in range(n)]))),
        ("unordered, within, other items", numbers, lambda n: ([*range(n)], [*range(2 * n, 3 * n)])),
        (
            "unordered, normalized",
            words,
            lambda n: (text(n).split(". "), shuffled(text(n).upper().split(". "))),
        ),
        ("tool calls, any order", tools, lambda n: (refunds(n), shuffled(refunds(n, 0.25)))),
        ("tool calls, other calls", tools, lambda n: (refunds(n), refunds(n, 0.25, n))),
        ("tool calls, exact order", in_order, lambda n: (refunds(n), refunds(n, 0.25)[::-1])),
    ):
        yield name, judged(rules, sides)
    for check, sides in (
        ({"contains": "absent"}, texts),
        ({"matches": r"depot \d+ is"}, texts),
        ({"fact": {"equals": "$0.25"}}, texts),
        ({"length": {"max": 5, "unit": "words"}}, texts),
        ({"forbidden_words": ["hunter2"]}, texts),
        ({"forbidden_fields": ["password"]}, lambda n: (rows(n), rows(n))),
        ({"tool_called": {"name": "refund", "args": {"id": "A-1"}}}, lambda n: (refunds(n), refunds(n))),
        (
            {"tool_order": {"before": "find", "after": "refund", "same": ["id"]}},
            lambda n: (refunds(n), refunds(n)),
        ),
    ):
        yield f"check {next(iter(check))}", judged({"checks": [check]}, sides)


def imported(folder: Path, ending: str, content: Callable[[int], Any]) -> Case:
    def case(size: int) -> tuple[int, Callable[[], str]]:
        made = content(size)
        lines = made if isinstance(made, str) else "".join(json.dumps(row) + "\n" for row in made)
        (path := folder / f"runs{ending}").write_text(lines)
        return len(lines), lambda: f"{sum(1 for _ in read_traces(str(path)))} read"

    return case


def long_trace(size: int) -> list[Any]:
    root, asks, tool, last = samples.steps(None)
    steps = [(f"{step[0]}{n}", *step[1:]) for n in range(size // 2) for step in (asks, tool)]
    return [root, *steps, last]


def long_talk(messages: list[Any], size: int) -> list[Any]:
    rounds = (json.loads(json.dumps(messages).replace('"c1"', f'"c{n}"')) for n in range(size // 4))
    return [{"messages": [message for each in rounds for message in each]}]


def importer_cases(folder: Path) -> Iterator[tuple[str, Case]]:
    def copies(values: list[Any], size: int) -> str:
        lines = "".join(json.dumps(value) + "\n" for value in values)
        for name in "tabcd":
            lines = lines.replace(f'"{name}"', f'"{name}#"')
        return "".join(lines.replace('#"', f'{n}"').replace("AQ==", f"{n:04}") for n in range(size))

    def cases(size: int) -> list[Any]:
        return [{"id": f"c{n}", "input": f"ask {n}", "output": text(1)} for n in range(size)]

    def calls(size: int) -> list[Any]:
        return [call([user(f"ask {n}")], chat("Done")) for n in range(size)]

    files = samples.files() | {"openai batch": [samples.batch_result(samples.DONE)]}
    for name in files.keys() - samples.MESSAGES.keys() | {"chat"}:
        yield f"import {name}, many runs", imported(folder, ".jsonl", partial(copies, files[name]))
    for name, messages in samples.MESSAGES.items():
        yield f"import {name}, one long run", imported(folder, ".jsonl", partial(long_talk, messages))
    for name, ending, content in (
        (
            "langfuse, one long run",
            ".jsonl",
            lambda n: [{"id": "t", "observations": samples.langfuse(long_trace(n))}],
        ),
        ("langsmith, one long run", ".jsonl", lambda n: samples.langsmith(long_trace(n))),
        ("mlflow, one long run", ".jsonl", lambda n: [samples.mlflow(long_trace(n))]),
        ("openinference, one long run", ".jsonl", lambda n: samples.openinference(long_trace(n))),
        ("otlp, one long run", ".jsonl", lambda n: [otlp(samples.gen_ai(long_trace(n)))]),
        ("jaeger, one long run", ".jsonl", lambda n: [jaeger(samples.gen_ai(long_trace(n)))]),
        ("json", ".json", lambda n: json.dumps(cases(n), indent=2)),
        ("yaml", ".yaml", lambda n: dump(cases(n)).decode()),
        ("csv", ".csv", lambda n: "input,output\n" + "".join(f'{i},"{text(1)}"\n' for i in range(n))),
        (
            "pydantic-evals",
            ".json",
            lambda n: [{"cases": [{"inputs": i, "expected_output": i} for i in range(n)]}],
        ),
        ("vcr", ".yaml", lambda n: vcr_yaml(calls(n))),
        ("har", ".har", lambda n: har(calls(n))),
    ):
        yield f"import {name}", imported(folder, ending, content)


def timed(case: Case, size: int) -> tuple[float, str]:
    work, started = case(size)[1], time.process_time()
    try:
        ending = work()
    except GoldenError as error:
        ending = f"refused: {error}"
    return time.process_time() - started, ending


def row(name: str, case: Case) -> str:
    usual, ten = (min(timed(case, USUAL * times)[0] for _ in range(3)) for times in (1, 10))
    hundred, ending = timed(case, USUAL * 100)
    size, work = case(USUAL * 100)
    tracemalloc.start()
    timed(lambda _: (size, work), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    times = " | ".join(f"{seconds * 1000:.1f}" for seconds in (usual, ten, hundred))
    return f"| {name} | {times} | {hundred / ten:.0f} | {peak / size:.1f} | {ending} |"


def main() -> None:
    print("| case | 1×, ms | 10× | 100× | growth | memory / input | at 100× |\n" + "| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, case in [*rule_cases(), *sorted(importer_cases(Path(folder)))]:
            if all(word in name for word in sys.argv[1:]):
                print(row(name, case), flush=True)


if __name__ == "__main__":
    main()
