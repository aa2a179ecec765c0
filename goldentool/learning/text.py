"""Samples, and the rules that are learned from them, for a terminal."""

from goldentool.audit.text import shown
from goldentool.core import layout
from goldentool.core.json_text import document
from goldentool.core.layout import Subject
from goldentool.core.paths import find
from goldentool.core.plain import count, indented, one_line, safe, table
from goldentool.core.values import brief
from goldentool.learning.proposal import Disagreement, Proposal
from goldentool.learning.rulebook import as_written
from goldentool.learning.sampling import Sample
from goldentool.providers import entailment
from goldentool.store.yaml.writing import yaml_text


def decision_text(decision: Disagreement) -> str:
    values = ", ".join(f"{shown(value)} ×{number}" for value, number in decision.values)
    return one_line(f"{decision.fixture} {decision.path}: {decision.reason}") + f" ({values})"


def proposal_text(ruleset: str, proposal: Proposal) -> str:
    """The YAML that would be written, each file under the evidence for it."""
    reasons: dict[str | None, list[str]] = {}
    for evidence in proposal.evidence:
        reasons.setdefault(evidence.scope, []).append(one_line(f"# {evidence.subject}: {evidence.reason}"))
    blocks = []
    for name, rules in [(None, proposal.ruleset), *proposal.fixtures.items()]:
        path = layout.ruleset_file(ruleset) if name is None else Subject(ruleset, name).path
        if rules or name in reasons:
            text = [safe(yaml_text(as_written({}, rules)).rstrip())] if rules else []
            blocks.append("\n".join([f"# {one_line(path)}", *reasons.get(name, []), *text]))
    if not proposal.ruleset and not proposal.fixtures:
        blocks.append("The draws call for no new rule.")
    if paths := _could_mean(proposal):
        steps = [] if entailment.is_installed() else [entailment.install_command()]
        title = f"`prose` guards only facts. To have `meaning` tried on {one_line(paths[0])}, first run:"
        blocks.append("\n  ".join([title, *steps, entailment.download_command(entailment.DEFAULT)]))
    if proposal.undecided:
        title = "These are yours to decide. They were not loosened, so such draws still fail:"
        blocks.append("\n  ".join([title, *map(decision_text, proposal.undecided)]))
    return "\n\n".join(blocks)


def _could_mean(proposal: Proposal) -> list[str]:
    shared = (item for item in proposal.evidence if item.scope is None and item.place == "output")
    paths = [item.subject for item in shared if "prose" in item.rule]
    return paths if paths and not entailment.is_at_hand() else []


def unguarded_facts(ruleset: str, proposal: Proposal) -> list[str]:
    """One bad draw among the approved is enough to let a lost order id pass, so each such fact is named."""
    return [
        f"{ruleset}/{name} {path} would pass without {', '.join(map(str, omitted))}, as a draw lacks that. "
        "If that draw is not acceptable, leave it out (learn --without DRAW)."
        for name, rules in proposal.fixtures.items()
        for path, rule in rules.get("compare", {}).items()
        for _, omitted in find("$..may_omit", rule)
        if omitted
    ]


def sample_text(sample: Sample) -> str:
    rows = []
    for raw, digest in zip(sample.draws, sample.digests, strict=True):
        ending = raw.error or raw.outcome.failure or brief(raw.outcome.output, 140)
        rows.append((f"draw {raw.draw}", (digest or "error")[:19], ending))
    fields: list[tuple[str, ...]] = []
    for f in sample.fields:
        how = f.variation if f.distinct > 1 else "stable"
        fields.append((f.path, f"{f.agreement:.0%} agree", count(f.distinct, "value"), how))
    for t in sample.tools:
        use, calls = f"in {t.draws} of {len(rows)}", f"{t.fewest} to {t.most} calls"
        fields.append((f"tool {t.name}", use, count(t.variants, "variant"), calls))
    if sum(map(bool, sample.digests)) < 2:
        fields = [("Fewer than two draws gave an output, so nothing is known of how it varies.",)]
    distinct = count(sample.distinct, "distinct output")
    head = f"{one_line(sample.fixture)}: {count(len(rows), 'draw')}, at least {distinct}"
    return f"{head}\n  {indented(table(rows), 2)}\n\n  {indented(table(fields), 2)}".rstrip()


def samples_json(samples: list[Sample]) -> str:
    listed = [
        {
            "fixture": sample.fixture,
            "distinct_at_least": sample.distinct,
            "draws": [
                {"draw": raw.draw, "run": raw.id, "digest": digest, "error": raw.error}
                for raw, digest in zip(sample.draws, sample.digests, strict=True)
            ],
            "fields": sample.fields,
            "tools": sample.tools,
        }
        for sample in samples
    ]
    return document(samples=listed)
