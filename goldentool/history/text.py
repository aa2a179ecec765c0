"""Stored runs and erasures, for a terminal."""

from msgspec import UNSET

from goldentool.core import layout
from goldentool.core.plain import Paint, count, indented, safe, some_of, table
from goldentool.core.run import RawRun
from goldentool.history.catalogue import ListedRun
from goldentool.history.erasure import Destroyed, Scope
from goldentool.history.search import Obstacle, Searched
from goldentool.runner.text import finding_lines
from goldentool.store.yaml.writing import dump


def _prospect(listed: ListedRun) -> str:
    if not listed.why_not and listed.status == "error":
        return "can become a fixture with a known failure"
    return f"cannot become a fixture: {listed.why_not}" if listed.why_not else "can become a fixture"


def runs_text(runs: list[ListedRun]) -> str:
    return table([(r.run, r.fixture, r.status, ", ".join(r.techniques), _prospect(r)) for r in runs])


def run_text(listed: ListedRun, raw: RawRun | None) -> str:
    lines = [runs_text([listed])]
    if raw:
        calls = raw.recording.calls if raw.recording else []
        parts = {
            "trace": raw.trace_id or UNSET,
            "derives_from": list(raw.derives_from) or UNSET,
            "input": raw.input,
            "documents": list(raw.documents) or UNSET,
            **raw.outcome.plain(),
            "model_calls": sum(call.role != "world" for call in calls) or UNSET,
            "other_requests": sum(call.role == "world" for call in calls) or UNSET,
            "error": raw.error or UNSET,
        }
        present = {key: part for key, part in parts.items() if part is not UNSET}
        lines.append(safe(dump(present).decode().rstrip()))
        lines += finding_lines(raw.findings, Paint())
    return "\n".join(lines)


def search_text(found: Searched) -> str:
    lines = [f"{count(len(found.runs), 'run')} in this clone.", "Not searched:"]
    for gap in found.not_searched:
        # Purged runs are many, and there is nothing to do about them.
        items = [some_of(gap.items, 3)] if gap.reason == Obstacle.purged.name else gap.items
        lines += [f"  - {gap.message}", *(f"      {safe(item)}" for item in items)]
    lines.append("  - other clones' runs, and what reached the vault's remote since the last pull")
    return "\n".join(lines)


def out_of_reach(scopes: list[Scope], destroyed: Destroyed) -> str:
    scope = Scope.joined(scopes)
    records = f"{layout.ERASURES}/" + ("" if scopes[1:] else f"{scope.run}.yaml")
    tracked = "the input and expectation of {}, which are tracked, and stay in git's history"
    earlier = "the run {}, which this one derives from; erase it too if it is the same person's"
    beyond = [
        *map(tracked.format, scope.inline),
        *map(earlier.format, scope.derives_from),
        "other clones, until they run `goldentool vault pull`",
        "the vault's remote, until it is pushed to and prunes",
        "backups, a hosting service's own garbage collection, and pre-commit's stash patches",
        "the files that were imported",
    ]
    lines = [
        f"Erased {scope.run}: the raw content of {count(destroyed.runs, 'run')}, "
        f"and {count(destroyed.vault_refs, 'item')} in the vault.",
        *(f"{label} now has the status erased, in every version." for label in scope.fixtures),
        "Not reached:",
        *(f"  - {place}" for place in beyond),
        f"Next: commit {records}, and run: goldentool vault push",
    ]
    return indented("\n".join(lines), 0)
