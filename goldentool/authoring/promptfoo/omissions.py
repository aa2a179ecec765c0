"""The account of what was not converted."""

from typing import NamedTuple

from goldentool.core.errors import BadFile


class Unconvertible(Exception):
    """Its text says why."""


# A file or a check that cannot be read costs only what needs it.
OBSTACLES = Unconvertible, BadFile


class Omission(NamedTuple):
    """`place` names a test, or the configuration."""

    place: str
    what: str
    why: str
