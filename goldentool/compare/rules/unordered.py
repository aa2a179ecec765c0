"""`unordered`: a list's items may come in any order. The walk pairs them, and other rules compare them."""

from goldentool.compare.rule import Rule


class Unordered(Rule, frozen=True):
    requirement = "has the approved items, in any order"
    applies_to = "array"
