"""`fact`: a value found by pattern, by field or by a model is there, is alone, or is absent."""

from msgspec import UNSET

from goldentool.compare.evidence import Evidence, Violation
from goldentool.compare.walk import quoting_hint
from goldentool.core.checks import FactCheck
from goldentool.core.patterns import find_all
from goldentool.core.values import Json, as_text, brief, equal, is_number, json_or_text, nodes


def texts_in(value: Json) -> list[str]:
    """The scalars below a value, so that a pattern never meets JSON's own quotes and escapes."""
    if isinstance(value, str):
        return [value]
    return [
        as_text(node) for _, node in nodes(value) if node is not None and not isinstance(node, dict | list)
    ]


def violations(fact: FactCheck, evidence: Evidence) -> list[Violation]:
    values = [value for _, value in evidence.at(fact.path)]
    if fact.pattern:
        found: list[Json] = [
            match for value in values for text in texts_in(value) for match in find_all(fact.pattern, text)
        ]
    elif fact.extract:
        found = [item for value in values for item in evidence.world.extract(fact.extract, as_text(value))]
    else:
        found = [value for value in values if value is not None or fact.equals is None]

    def is_it(item: Json) -> bool:
        if fact.equals is UNSET:
            return True
        # A pattern finds text, so `equals: 4471` can only mean the text of that number.
        as_number = (fact.pattern or fact.extract) and is_number(fact.equals) and isinstance(item, str)
        return equal(json_or_text(item) if as_number else item, fact.equals)

    hits = [item for item in found if is_it(item)]
    others = [item for item in found if not is_it(item)]
    wanted = "a value" if fact.equals is UNSET else _listed([fact.equals])
    if fact.absent:
        message = f"must be absent, found {_listed(hits)}" if hits else None
    elif not hits:
        hint = next(filter(None, (quoting_hint(fact.equals, item) for item in others)), "")
        message = f"expected {wanted}, found {_listed(others) or 'none'}{hint}"
    else:
        message = f"expected only {wanted}, also found {_listed(others)}" if fact.only and others else None
    if message is None:
        return []
    actual = UNSET if not found else found[0] if len(found) == 1 else found
    searched = {"in": values[0]} if len(values) == 1 and (fact.pattern or fact.extract) else None
    return [Violation(fact.path, message, UNSET if fact.absent else fact.equals, actual, figures=searched)]


def _listed(items: list[Json]) -> str:
    shown = (brief(item, 60) for item in items[:10])
    return ", ".join(dict.fromkeys(shown))
