"""The account of what was not converted."""

from typing import NamedTuple


class Unconvertible(Exception):
    """Its text says why."""


class Omission(NamedTuple):
    """`place` names a test, or the configuration."""

    place: str
    what: str
    why: str
