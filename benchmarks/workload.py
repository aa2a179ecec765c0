"""N tickets with a ready output, each held to a schema, an exact field, a substring and a pattern."""

import json
from pathlib import Path
from typing import Any

from benchmarks.measuring import commit, measure, new_repository

SCHEMA = {
    "type": "object",
    "properties": {
        "summary": {"type": "string"},
        "next_action": {"type": "string"},
        "order_id": {"type": "string"},
    },
    "required": ["summary", "next_action", "order_id"],
    "additionalProperties": False,
}
SUBSTRING, PATTERN = "order", r"^[A-Z]-\d+$"
# One for each of the four checks.
FAULTS = [{"extra": 1}, {"next_action": "wrong"}, {"summary": "Nothing of note"}, {"order_id": "lost"}]

_APP = """\
import json

OUTPUTS = {row["input"]["ticket"]: row["output"] for row in map(json.loads, open("outputs.jsonl"))}


def handle(ticket):
    return OUTPUTS[ticket]
"""
_RULES = {
    "version": 1,
    "target": {"python": "app:handle"},
    "contract": {"output": "schema.json"},
    "ignore": ["$.summary", "$.order_id"],
    "checks": [
        {"contains": {"path": "$.summary", "text": SUBSTRING}},
        {"matches": {"path": "$.order_id", "pattern": PATTERN}},
    ],
}


def ticket(number: int) -> dict[str, Any]:
    action = ("refund", "reply", "escalate")[number % 3]
    return {
        "id": f"ticket-{number}",
        "input": {"ticket": f"I was charged twice for order A-{number} on 12 March, GBP 38.50 each time."},
        "output": {
            "summary": f"Duplicate charge on order A-{number}",
            "next_action": action,
            "order_id": f"A-{number}",
        },
    }


def write_cases(folder: Path, count: int, faulty: bool = False) -> None:
    """cases.jsonl is what was approved, and outputs.jsonl what the application gives now."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, faults in (("cases", []), ("outputs", FAULTS if faulty else [])):
        with (folder / f"{name}.jsonl").open("w") as file:
            for number in range(count):
                row = ticket(number)
                row["output"] |= faults[number] if number < len(faults) else {}
                file.write(json.dumps(row) + "\n")


def golden_project(folder: Path, count: int, faulty: bool = False, app: str = _APP, **rules: Any) -> float:
    """Returns the seconds that the import took."""
    write_cases(new_repository(folder), count, faulty)
    ruleset = folder / "golden/rulesets/triage"
    ruleset.mkdir(parents=True)
    (ruleset / "ruleset.yaml").write_text(json.dumps(_RULES | rules))
    (ruleset / "schema.json").write_text(json.dumps(SCHEMA))
    (ruleset / "prompt.md").write_text("{{ ticket }}")
    (folder / "app.py").write_text(app)
    measure(folder, "goldentool", "justify", "-m", "The rules.")
    seconds = measure(folder, "goldentool", "import", "triage", "cases.jsonl", "-m", "Approved.").seconds
    measure(folder, "git", "add", "app.py", "outputs.jsonl")
    commit(folder)
    return seconds
