"""`shape`: the same keys and types. A text keeps its headings, list items and citations."""

from collections import Counter

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.compare.text.refusal import became_refusal, ceased_to_refuse
from goldentool.compare.text.structure import structure
from goldentool.core.plain import count
from goldentool.core.values import brief


class Shape(Rule, frozen=True):
    requirement = "has the approved shape"
    applies_to = "string"
    shape_only = True

    def differences(self, pair: Pair) -> list[Difference]:
        if pair.approved.strip() and not pair.actual.strip():
            return [Difference("the text has become empty")]
        if became_refusal(pair.approved, pair.actual):
            return [Difference("the text has become a refusal")]
        if ceased_to_refuse(pair.approved, pair.actual):
            return [Difference("the approved text is a refusal, and this one is not")]
        before, after = structure(pair.approved), structure(pair.actual)
        found = _headings(before.headings, after.headings)
        for noun, expected, actual in (
            ("list item", before.list_items, after.list_items),
            ("citation", before.citations, after.citations),
        ):
            if expected != actual:
                message = f"expected {count(expected, noun)}, got {actual}"
                found.append(Difference(message, {"expected": expected, "actual": actual}))
        return found


def _headings(before: tuple[str, ...], after: tuple[str, ...]) -> list[Difference]:
    old, new = ([title.casefold() for title in titles] for titles in (before, after))
    spelling = dict(zip(old + new, before + after, strict=True))
    found = [
        Difference(f"{verb} the heading {brief(spelling[title])}", {verb: spelling[title]})
        for verb, titles in (("lost", Counter(old) - Counter(new)), ("gained", Counter(new) - Counter(old)))
        for title in titles
    ]
    if not found and old != new:
        return [Difference(f"the headings are in another order: {brief(list(after))}")]
    return found
