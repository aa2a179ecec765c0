"""The airline measure, through the command line: python -m benchmarks.airline DATA_FOLDER

One trial is held out at a time. The good runs of the other three are the approved draws, and each held-out
run whose task has one is judged. The label `good` is never shown to goldentool.
The conversations are tau-bench's (Yao, Shinn, Razavi and Narasimhan, arXiv:2406.12045; MIT).
"""

import gzip
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from benchmarks.measuring import measure, new_repository

Run: TypeAlias = dict[str, Any]
Method: TypeAlias = Callable[[list[Run], list[Run]], list[bool]]

BY_HAND = (
    "ignore: ['$']\ncompare_tools:\n  free: ['get_*', 'search_*', 'list_*', think, calculate, 'transfer_*']\n"
)


def load(data: Path) -> list[Run]:
    with gzip.open(data / "airline-agent" / "runs.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def folds(runs: list[Run]) -> Iterator[tuple[list[Run], list[Run]]]:
    for trial in sorted({run["trial"] for run in runs}):
        approved = [run for run in runs if run["trial"] != trial and run["good"]]
        tasks = {run["id"] for run in approved}
        yield approved, [run for run in runs if run["trial"] == trial and run["id"] in tasks]


def first_of_each(runs: list[Run]) -> dict[str, Run]:
    return {run["id"]: run for run in reversed(runs)}


def snapshot(with_arguments: bool, approved: list[Run], held_out: list[Run]) -> list[bool]:
    def calls(run: Run) -> list[object]:
        made = (call["function"] for message in run["messages"] for call in message.get("tool_calls") or ())
        return [(call["name"], with_arguments and json.loads(call["arguments"])) for call in made]

    first = first_of_each(approved)
    return [calls(run) != calls(first[run["id"]]) for run in held_out]


def goldentool(learn: bool, approved: list[Run], held_out: list[Run]) -> list[bool]:
    with tempfile.TemporaryDirectory() as scratch:
        root = new_repository(Path(scratch, "repo"))
        for name, runs in (
            ("approved", approved if learn else first_of_each(approved).values()),
            ("new", held_out),
        ):
            lines = (json.dumps({"id": run["id"], "messages": run["messages"]}) + "\n" for run in runs)
            (root / f"{name}.jsonl").write_text("".join(lines))
        measure(root, "goldentool", "init")
        measure(root, "goldentool", "new", "airline")
        if not learn:
            with (root / "golden/rulesets/airline/ruleset.yaml").open("a") as rules:
                rules.write(BY_HAND)
            measure(root, "goldentool", "justify", "-m", "Reading is free.")
        measure(
            root,
            "goldentool",
            "import",
            "airline",
            "approved.jsonl",
            "-m",
            "Approved.",
            *["--learn", "--yes"] * learn,
        )
        measure(root, "git", "commit", "-qm", "Through the hooks", env={"PRE_COMMIT_HOME": scratch})
        measure(
            root,
            "goldentool",
            "run",
            "--outputs",
            "new.jsonl",
            "--format",
            "json",
            "-o",
            "report.json",
            codes=(0, 1),
        )
        report = json.loads((root / "report.json").read_text())
    assert report["summary"]["errors"] == 0
    return [result["status"] != "passed" for result in report["results"]]


METHODS: dict[str, Method] = {
    "snapshot of tool names and arguments": partial(snapshot, True),
    "snapshot of tool names, in order": partial(snapshot, False),
    "reading tools listed under `free` by hand, reply ignored": partial(goldentool, False),
    "`import --learn` alone": partial(goldentool, True),
}


def score(method: Method, runs: list[Run]) -> tuple[list[bool], list[bool]]:
    """Whether each good run, and each bad run, was flagged."""
    judged = [
        pair for approved, held in folds(runs) for pair in zip(held, method(approved, held), strict=True)
    ]
    return [flag for run, flag in judged if run["good"]], [flag for run, flag in judged if not run["good"]]


if __name__ == "__main__":
    conversations = load(Path(sys.argv[1]))
    print("| rule | false alarms | caught |\n| --- | --- | --- |")
    for title, each in METHODS.items():
        good, bad = score(each, conversations)
        print(f"| {title} | {sum(good)} of {len(good)} | {sum(bad)} of {len(bad)} |")
