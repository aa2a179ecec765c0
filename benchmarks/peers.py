"""The same workload in syrupy, pydantic-evals and promptfoo."""

import json
import re
import sys
from pathlib import Path

from benchmarks.measuring import Measured, measure
from benchmarks.workload import PATTERN, SCHEMA, SUBSTRING

PRELUDE = f"""\
import json, os, re
import jsonschema

CASES = [json.loads(line) for line in open("cases.jsonl")]
OUTPUTS = {{row["input"]["ticket"]: row["output"] for row in map(json.loads, open(os.environ["OUTPUTS"]))}}
VALIDATOR = jsonschema.Draft202012Validator({SCHEMA!r})
SUBSTRING, PATTERN = {SUBSTRING!r}, re.compile({PATTERN!r})
"""
_SYRUPY = """
import pytest

@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_ticket(case, snapshot):
    output = OUTPUTS[case["input"]["ticket"]]
    assert output["next_action"] == snapshot
    assert VALIDATOR.is_valid(output)
    assert SUBSTRING in output["summary"]
    assert PATTERN.search(output["order_id"])
"""
_PYDANTIC_EVALS = """
from dataclasses import dataclass
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator

@dataclass
class Checks(Evaluator):
    async def evaluate(self, ctx):
        return {
            "schema": VALIDATOR.is_valid(ctx.output),
            "field": ctx.output["next_action"] == ctx.expected_output,
            "substring": SUBSTRING in ctx.output["summary"],
            "pattern": bool(PATTERN.search(ctx.output["order_id"])),
        }

async def task(inputs):
    return OUTPUTS[inputs["ticket"]]

cases = [Case(name=c["id"], inputs=c["input"], expected_output=c["output"]["next_action"]) for c in CASES]
report = Dataset(name="tickets", cases=cases, evaluators=[Checks()]).evaluate_sync(task, progress=False)
assert len(report.cases) == len(CASES)
print(sum(not all(a.value for a in case.assertions.values()) for case in report.cases), "failed")
"""


def install(tools: Path) -> None:
    if not list(tools.glob("py/lib/*/site-packages/vcr")):
        tools.mkdir(parents=True, exist_ok=True)
        measure(tools, sys.executable, "-m", "venv", "py")
        wanted = "syrupy", "pydantic-evals", "jsonschema", "pytest", "pytest-recording", "vcrpy", "openai"
        measure(tools, tools / "py/bin/pip", "install", "-q", *wanted)
    if not (tools / "node_modules/.bin/promptfoo").exists():
        measure(tools, "npm", "install", "--silent", "--prefix", tools, "promptfoo@0.121.20")


def versions(tools: Path) -> str:
    listing = measure(tools, tools / "py/bin/pip", "freeze").output
    found = re.findall(r"(?m)^(syrupy|pydantic[-_]evals|vcrpy|openai)==(\S+)", listing)
    found.append(
        ("promptfoo", json.loads((tools / "node_modules/promptfoo/package.json").read_text())["version"])
    )
    return ", ".join(map(" ".join, found))


def failures(measured: Measured) -> int:
    counts = re.findall(r"(?<![\d,])([\d,]+) failed", measured.output)
    return int(counts[-1].replace(",", "")) if counts else 0


def write_snapshots(tools: Path, folder: Path) -> Measured:
    (folder / "test_tickets.py").write_text(PRELUDE + _SYRUPY)
    return measure(folder, tools / "py/bin/pytest", "-q", "--snapshot-update", env={"OUTPUTS": "cases.jsonl"})


def syrupy(tools: Path, folder: Path) -> Measured:
    return measure(folder, tools / "py/bin/pytest", "-q", codes=(0, 1), env={"OUTPUTS": "outputs.jsonl"})


def pydantic_evals(tools: Path, folder: Path) -> Measured:
    (folder / "evals.py").write_text(PRELUDE + _PYDANTIC_EVALS)
    return measure(folder, tools / "py/bin/python", "evals.py", env={"OUTPUTS": "outputs.jsonl"})


def promptfoo(tools: Path, folder: Path) -> Measured:
    cases, outputs = (
        [*map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines())]
        for name in ("cases", "outputs")
    )

    def on(field: str, kind: str, value: str) -> dict[str, str]:
        return {"type": kind, "value": value, "transform": f"JSON.parse(output).{field}"}

    shared = [
        {"type": "is-json", "value": SCHEMA},
        on("summary", "contains", SUBSTRING),
        on("order_id", "regex", PATTERN),
    ]
    tests = [
        {
            "vars": {"ready": json.dumps(row["output"])},
            "assert": [on("next_action", "equals", case["output"]["next_action"])],
        }
        for case, row in zip(cases, outputs, strict=True)
    ]
    config = {
        "prompts": ["{{ready}}"],
        "providers": ["echo"],
        "defaultTest": {"assert": shared},
        "tests": tests,
    }
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    offline = dict.fromkeys(
        ("PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE", "PROMPTFOO_DISABLE_SHARING"), "1"
    )
    flags = "--no-cache", "--no-table", "--no-progress-bar", "--no-write", "--no-share"
    env = offline | {"PROMPTFOO_CONFIG_DIR": str(folder / ".promptfoo"), "NO_COLOR": "1"}
    return measure(
        folder,
        tools / "node_modules/.bin/promptfoo",
        "eval",
        "-c",
        "promptfooconfig.json",
        *flags,
        codes=(0, 100),
        env=env,
    )


PEERS = {"syrupy": syrupy, "pydantic-evals": pydantic_evals, "promptfoo": promptfoo}
