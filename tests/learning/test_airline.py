import gzip
import json
from collections import Counter, defaultdict

from goldentool.compare.expectation import changes
from goldentool.core.fixture import Expect, FixtureFile
from goldentool.core.ruleset import RulesetFile
from goldentool.importers.reading import read_traces
from goldentool.learning.learner import learn
from goldentool.learning.proposal import Approved, Choice, Draw
from goldentool.learning.rulebook import with_rules


def test_learning_alone_passes_good_airline_runs_and_catches_bad_ones(shared_data, tmp_path):
    rows = list(
        map(
            json.loads,
            gzip.decompress((shared_data / "airline-agent/runs.jsonl.gz").read_bytes()).splitlines(),
        )
    )
    unlabelled = tmp_path / "runs.jsonl"
    unlabelled.write_text(
        "".join(json.dumps({"id": r["id"], "messages": r["messages"]}) + "\n" for r in rows)
    )
    runs = list(zip(rows, read_traces(str(unlabelled)), strict=True))
    verdicts = Counter()
    for held_out in range(4):
        draws = defaultdict(list)
        for row, trace in runs:
            if row["good"] and row["trial"] != held_out:
                draws[trace.id].append(Draw(trace.input, trace.outcome))
        approved = {
            task: Approved(
                FixtureFile(
                    input=first.input, expect=Expect(first.outcome.output, tools=first.outcome.tools)
                ),
                tuple(rest),
            )
            for task, (first, *rest) in draws.items()
        }
        proposal = learn(RulesetFile(version=1), approved, lambda _: Choice.KEEP)
        assert proposal.undecided == ()
        ruleset = with_rules(RulesetFile(version=1), proposal.ruleset)
        for row, trace in runs:
            if row["trial"] == held_out and trace.id in approved:
                fixture = with_rules(approved[trace.id].fixture, proposal.fixtures.get(trace.id, {}))
                findings = changes(ruleset, fixture, trace.outcome, trace.input).findings
                verdicts[row["good"], any(finding.fails for finding in findings)] += 1
    assert (verdicts[True, True] + verdicts[True, False], verdicts.total()) == (72, 132)
    assert verdicts[True, True] == 0
    assert verdicts[False, True] >= 58
