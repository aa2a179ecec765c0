"""`normalized`: equal but for case, whitespace and Unicode form."""

import unicodedata

from goldentool.compare.rule import Difference, Pair
from goldentool.core.values import brief


def normalize(text: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.split())


def differences(pair: Pair) -> list[Difference]:
    if normalize(pair.approved) == normalize(pair.actual):
        return []
    return [Difference(f"expected {brief(pair.approved)}, got {brief(pair.actual)}")]
