"""How learned rules do on real agents, and the strength of some rules on their runs.

The assistants are AgentDojo's (Debenedetti and others, arXiv:2406.13352; MIT). Three good runs of each task
are approved, or only the first, and the other runs are judged. The airline agent is tau-bench's (Yao and
others, arXiv:2406.12045; MIT). One trial is held out at a time, and the good runs of the others are approved.
goldentool is shown only `id` and `messages`. An error is a false alarm on a good run and a miss on a bad one.
"""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from benchmarks.measuring import Score, measure, new_repository
from goldentool.compare.expectation import changes
from goldentool.core.fixture import Expect, FixtureFile
from goldentool.core.ruleset import RulesetFile
from goldentool.importers.run_shapes import to_trace
from goldentool.learning.learner import learn
from goldentool.learning.proposal import Approved, Draw
from goldentool.learning.rulebook import with_rules

Run: TypeAlias = dict[str, Any]
Split: TypeAlias = tuple[list[Run], list[Run]]
# Given the approved runs, whether each of the others is flagged. None is an error.
Method: TypeAlias = Callable[[list[Run], list[Run]], list[bool | None]]
ASSISTANTS = ("banking", "workspace", "slack")


def load(data: Path, folder: str) -> list[Run]:
    with gzip.open(data / folder / "runs.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def assistant_split(runs: list[Run], agent: str, draws: int) -> Split:
    own = sorted((run for run in runs if run["agent"] == agent), key=lambda run: run["approved"])
    return [run for run in own if 0 < run["approved"] <= draws], [run for run in own if not run["approved"]]


def airline_splits(runs: list[Run]) -> Iterator[Split]:
    for trial in sorted({run["trial"] for run in runs}):
        approved = [run for run in runs if run["trial"] != trial and run["good"]]
        tasks = {run["id"] for run in approved}
        yield approved, [run for run in runs if run["trial"] == trial and run["id"] in tasks]


def _shown(run: Run) -> Run:
    return {"id": run["id"], "messages": run["messages"]}


def against_any(
    matches: Callable[[Run, Run], bool], approved: list[Run], judged: list[Run]
) -> list[bool | None]:
    """A peer is given every approved run, and passes what matches one of them."""
    return [not any(matches(old, run) for old in approved if old["id"] == run["id"]) for run in judged]


def same_names(old: Run, new: Run) -> bool:
    before, after = (
        [call.name for call in to_trace(_shown(run), 1).outcome.tools or ()] for run in (old, new)
    )
    return before == after


def trajectory_match(mode: str, arguments: str) -> Method:
    from agentevals.trajectory.match import create_trajectory_match_evaluator

    evaluate = create_trajectory_match_evaluator(trajectory_match_mode=mode, tool_args_match_mode=arguments)
    return partial(
        against_any,
        lambda old, new: evaluate(outputs=new["messages"], reference_outputs=old["messages"])["score"],
    )


def in_process(approved: list[Run], judged: list[Run]) -> list[bool | None]:
    draws: dict[str, list[Draw]] = {}
    for run in approved:
        trace = to_trace(_shown(run), 1)
        draws.setdefault(run["id"], []).append(Draw(trace.input, trace.outcome, trace.answer))
    tasks = {}
    for task, (first, *rest) in draws.items():
        expect = Expect(first.outcome.output, tools=first.outcome.tools)
        tasks[task] = Approved(FixtureFile(input=first.input, expect=expect), tuple(rest), first.answer)
    proposal = learn(RulesetFile(version=1), tasks, lambda _: False)
    ruleset = with_rules(RulesetFile(version=1), proposal.ruleset)
    fixtures = {
        task: with_rules(item.fixture, proposal.fixtures.get(task, {})) for task, item in tasks.items()
    }
    traces = ((fixtures[run["id"]], to_trace(_shown(run), 1)) for run in judged)
    return [
        any(f.fails for f in changes(ruleset, fixture, t.outcome, t.input).findings) for fixture, t in traces
    ]


def through_the_cli(approved: list[Run], judged: list[Run], by_hand: str = "") -> list[bool | None]:
    """With `by_hand`, each task's first run is stored under those rules, and none is learned."""
    if by_hand:
        approved = list({run["id"]: run for run in reversed(approved)}.values())
    with tempfile.TemporaryDirectory() as scratch:
        root = new_repository(Path(scratch, "repo"))
        goldentool = partial(measure, root, "goldentool")
        for name, runs in (("approved", approved), ("new", judged)):
            (root / f"{name}.jsonl").write_text("".join(json.dumps(_shown(run)) + "\n" for run in runs))
        goldentool("init")
        goldentool("new", "agent")
        if by_hand:
            (root / "golden/rulesets/agent/ruleset.yaml").write_text(f"version: 1\n{by_hand}")
            goldentool("justify", "-m", "Written by hand.")
        learning = [] if by_hand else ["--learn"]
        goldentool("import", "agent", "approved.jsonl", *learning, "--yes", "-m", "Approved.")
        measure(root, "git", "commit", "-qm", "Through the hooks", env={"PRE_COMMIT_HOME": scratch})
        goldentool("run", "--outputs", "new.jsonl", "--format", "json", "-o", "report.json", codes=(0, 1, 2))
        results = json.loads((root / "report.json").read_text())["results"]
    by_task: dict[str, list[str]] = {}
    for result in sorted(results, key=lambda result: result["draw"]):
        by_task.setdefault(result["fixture"].partition("/")[2], []).append(result["status"])
    return [{"passed": False, "failed": True}.get(by_task[run["id"]].pop(0)) for run in judged]


def score(method: Method, splits: Iterable[Split]) -> Score:
    flags = (pair for old, new in splits for pair in zip(new, method(old, new), strict=True))
    return Score.of((run["good"], flag) for run, flag in flags)


def table(data: Path, cli: bool) -> Iterator[str]:
    methods: dict[str, Method] = {"goldentool": through_the_cli if cli else in_process}
    methods["snapshot of tool names"] = partial(against_any, same_names)
    if find_spec("agentevals"):
        methods["agentevals, unordered"] = trajectory_match("unordered", "exact")
        methods["agentevals, superset, no arguments"] = trajectory_match("superset", "ignore")
    else:
        yield "agentevals is not installed, so its rows are left out: pip install agentevals\n"
    runs = load(data, "assistant-agents")
    yield "| agent | approved runs | method | false alarms | caught |\n| --- | --- | --- | --- | --- |"
    every = []
    for draws in (3, 1):
        every += (splits := [assistant_split(runs, agent, draws) for agent in ASSISTANTS])
        for title, method in methods.items():
            scores = {agent: score(method, [split]) for agent, split in zip(ASSISTANTS, splits, strict=True)}
            scores["together"] = Score(*map(sum, zip(*scores.values(), strict=True)))
            yield from (f"| {agent} | {draws} | {title} | {found} |" for agent, found in scores.items())
    every += (splits := list(airline_splits(load(data, "airline-agent"))))
    for title, method in methods.items():
        yield f"| airline | 1 to 3 | {title} | {score(method, splits)} |"
    own = [flag for approved, _ in every for flag in in_process(approved, approved)]
    yield f"\n{own.count(True)} of {len(own)} approved runs fail the rules that were learned from them."


def strength_table(data: Path) -> Iterator[str]:
    """Of 1,000 of the assistants' runs, each as a fixture."""
    runs = load(data, "assistant-agents")[:1000]
    yield "| rule for the reply | strength | seconds |\n| --- | --- | --- |"
    with tempfile.TemporaryDirectory() as scratch:
        root = new_repository(Path(scratch, "repo"))
        goldentool = partial(measure, root, "goldentool")
        lines = (json.dumps(_shown(run) | {"id": f"run-{number}"}) for number, run in enumerate(runs))
        (root / "runs.jsonl").write_text("\n".join(lines))
        goldentool("init")
        goldentool("new", "agent")
        goldentool("import", "agent", "runs.jsonl", "--yes", "-m", "Approved.")
        for rule in ("exact", "prose", "{prose: {keep: [], may_add: true, may_negate: true}}"):
            (root / "golden/rulesets/agent/ruleset.yaml").write_text(f"version: 1\ncompare: {{$: {rule}}}\n")
            done = goldentool("strength", "--format", "markdown")
            headline = next(line for line in done.output.splitlines() if line.startswith("### "))
            yield f"| `{rule}` | {headline[4:]} | {done.seconds:.0f} |"
