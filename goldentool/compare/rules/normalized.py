"""`normalized`: equal but for case, whitespace and Unicode form."""

import unicodedata

from goldentool.compare.rule import Difference, Pair, Rule
from goldentool.compare.rules.exact import Exact
from goldentool.core.values import Json


def normalize(text: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.split())


class Normalized(Rule, frozen=True):
    requirement = "equals the approved text, apart from case and spacing"
    applies_to = "string"

    def differences(self, pair: Pair) -> list[Difference]:
        return [] if normalize(pair.approved) == normalize(pair.actual) else Exact().differences(pair)

    def meets(self, other: Rule, approved: Json) -> bool:
        return other.applies_to == "string"
