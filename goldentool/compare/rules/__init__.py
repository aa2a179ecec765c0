"""The compare rules that judge one value. `unordered` and `one_of` shape the walk, so compare.py has them."""

from importlib import import_module

from goldentool.compare.rule import Difference, Pair

# The kind of value that each rule is made for; the rule lives in the module of its name.
APPLIES_TO = {"normalized": "string", "within": "number", "prose": "string", "shape": "string"}


def differences(technique: str, pair: Pair) -> list[Difference]:
    found: list[Difference] = import_module(f"{__name__}.{technique}").differences(pair)
    return found
