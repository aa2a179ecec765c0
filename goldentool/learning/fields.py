"""Rules for the fields of outputs, pooled over the ruleset where the draws agree."""

from collections.abc import Iterable, Sequence

from msgspec import UNSET

from goldentool.compare.precedence import Claim
from goldentool.compare.rules.prose import Prose
from goldentool.compare.rules.within import Within
from goldentool.core.values import Json, nodes
from goldentool.learning.entailed import fit_meaning
from goldentool.learning.proposal import WrittenRule, tally
from goldentool.learning.rulebook import Rulebook
from goldentool.learning.samples import FieldDraws, by_field
from goldentool.learning.tolerance import tolerance
from goldentool.learning.variation import Field, Variation
from goldentool.learning.wording import Wording, rule_for

_RULES = {
    Variation.VOLATILE: "ignore",
    Variation.OPTIONAL: "ignore",
    Variation.LENGTH: "shape",
    Variation.WORDING: "prose",
    Variation.CASE: "normalized",
    Variation.JITTER: "within",
    Variation.ORDER: "unordered",
}
# A rule that gives up a field's content needs most fixtures behind it; the others need a tenth.
_SWEEPING = (Variation.VOLATILE, Variation.OPTIONAL, Variation.LENGTH)
_Classified = list[tuple[FieldDraws, Variation]]


def learn_fields(book: Rulebook, samples: Iterable[FieldDraws]) -> None:
    for group in by_field(samples):
        parent = group[0].general.removesuffix("[*]")
        # Under `shape`, the items of a list are no longer held against each other.
        if parent == group[0].general or book.shared_rule(parent) != "shape":
            _learn_field(book, group)


def _learn_field(book: Rulebook, group: list[FieldDraws]) -> None:
    field = Field(group)
    _refine_prose(book, group)
    found = [(sample, field.variation(sample)) for sample in group if sample.claim is None]
    pooled, support = _pooled(found, group)
    general = group[0].general
    rule: Json = _RULES.get(pooled)
    if pooled is Variation.WORDING:
        kinds = (Variation.NONE, Variation.CASE, Variation.WORDING)
        texts = [sample for sample, kind in found if kind in kinds and sample.is_text]
        if not fit_meaning(book, texts, support):
            wording = Wording(texts)
            book.add(None, "output", general, rule_for(wording.shared), f"{support}; {wording.summary}")
            wording.write(book, wording.shared)
        found = [(sample, kind) for sample, kind in found if kind not in kinds]
    elif pooled is not Variation.NONE:
        if pooled is Variation.JITTER:
            rule = tolerance([sample for sample, kind in found if kind is pooled])
        book.add(None, "output", general, rule, support)
    if rule == "ignore":
        found = [(sample, kind) for sample, kind in found if kind is Variation.CHOICE]
    if worded := [sample for sample, kind in found if kind is Variation.WORDING]:
        Wording(worded).write(book, None)
    shield = rule in ("ignore", "shape") or pooled in (Variation.WORDING, Variation.JITTER)
    for sample, kind in found:
        if kind is Variation.CHOICE:
            _ask(book, sample, shield=shield)
        elif kind is Variation.JITTER:
            if pooled is not kind or any(map(Within(rule["within"]).differences, sample.pairs)):
                book.add(sample.fixture, "output", sample.path, tolerance([sample]), _reason(sample, kind))
        elif kind not in (Variation.NONE, Variation.WORDING, pooled):
            path = general if _RULES[kind] == "ignore" else sample.path
            book.add(sample.fixture, "output", path, _RULES[kind], _reason(sample, kind))
            if kind is Variation.LENGTH:
                book.add(sample.fixture, "output", f"{path}[*]", "shape", _reason(sample, kind))


def _refine_prose(book: Rulebook, group: list[FieldDraws]) -> None:
    """Where the ruleset already says `prose`, learn which facts each fixture may omit."""
    by_claim: dict[str, tuple[Prose, list[FieldDraws]]] = {}
    for sample in group:
        match sample.claim:
            case Claim(rules=[Prose() as rule], from_fixture=False, path=path) if sample.is_text:
                by_claim.setdefault(path, (rule, []))[1].append(sample)
    for options, samples in by_claim.values():
        Wording(samples).write(book, options)


def _pooled(found: _Classified, group: Sequence[FieldDraws]) -> tuple[Variation, str]:
    """The variation that is the field's nature rather than one fixture's, and the counts that say so."""
    # A deeper rule wins, so the ruleset's would override what somebody wrote further up.
    if any(sample.claim and (sample.inherited or not sample.claim.from_fixture) for sample in group):
        return Variation.NONE, ""
    tried = len({sample.fixture for sample, _ in found if _could_vary(sample)})
    for kind in _RULES:
        seen = len({sample.fixture for sample, variation in found if variation is kind})
        if not seen:
            continue
        if kind in _SWEEPING:
            enough = 2 * seen >= tried and (seen > 1 or (kind is Variation.VOLATILE and tried == 1))
        else:
            enough = 2 * seen >= tried or (seen > 1 and 10 * seen >= tried)
        # A rule on an object or a list passes to everything in it.
        spills = kind in (Variation.WORDING, Variation.CASE, Variation.JITTER, Variation.VOLATILE) and any(
            isinstance(sample.values[0], dict | list) for sample in group
        )
        if enough and not spills:
            return kind, f"the field {kind.value} in {seen} of {tried} fixtures with several draws"
    return Variation.NONE, ""


def _could_vary(sample: FieldDraws) -> bool:
    values = sample.values
    return len(values) > 1 and not all(type(value) is list and len(value) < 2 for value in values)


def _reason(sample: FieldDraws, kind: Variation) -> str:
    values = sample.values
    return f"the field {kind.value}: {len(tally(values))} values in {len(values)} approved draws"


def _ask(book: Rulebook, sample: FieldDraws, *, shield: bool) -> None:
    """With `shield`, the ruleset's new rule for this field would let the flip through unasked."""
    allow: WrittenRule = {"one_of": [value for value, _ in tally(sample.values)]}
    if any(value is UNSET for value in sample.values):
        allow = "ignore"
    elif all(type(value) is list and value for value in sample.values) and any(
        isinstance(node, dict) for _, node in nodes(sample.values[0])
    ):
        allow = "shape"
    reason = _reason(sample, Variation.CHOICE)
    if not book.ask(sample.disagreement(reason, allow)) and shield:
        book.add(sample.fixture, "output", sample.path, "exact", f"{reason}; kept exact until decided")
