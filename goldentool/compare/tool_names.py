"""What an English name says that a tool does.

Stored rulesets with `may_look_up` depend on these lists, so a word that is added or taken changes verdicts.
"""

import re
from itertools import pairwise

_READING = (
    "browse calculate check compute count describe estimate fetch find get glob grep inspect list look "
    "lookup preview query read retrieve search show think view"
)
_CHANGING = (
    "accept add append apply approve archive assign book buy cancel change charge clear close commit copy "
    "create delete deploy destroy disable drop edit enable erase escalate exchange exec execute flush "
    "grant insert invite kill mark merge modify move notify patch pay place post publish purchase purge "
    "push put rebuild refresh refund reject remove rename replace reply reschedule reserve reset restart "
    "return revoke run save schedule send set share start stop submit sync transfer truncate update "
    "upload wipe write"
)
_READS, _CHANGES = frozenset(_READING.split()), frozenset(_CHANGING.split())
# These read, unless the word after them makes a phrase that does not, or they are handed a program.
_NOT_READS = {("check", "in"), ("check", "out"), ("check", "off")}
_NOUNS = frozenset({"check", "count", "estimate", "list", "preview", "query", "read", "view"})
_PROGRAMS = frozenset({"sql", "db", "database", "graphql"})


def name_parts(name: str) -> list[str]:
    """The words of a key or a tool's name, in snake case or camel case."""
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def is_named_as_change(name: str) -> bool:
    """The first verb counts, as in list_scheduled and mark_as_read. get_or_create does both."""
    words = name_parts(name)
    verbs = [word for word in words if word in _READS or word in _CHANGES]
    return not _CHANGES.isdisjoint(verbs if {"and", "or", "then"} & {*words} else verbs[:1])


def is_named_as_lookup(name: str) -> bool:
    words = name_parts(name)
    if is_named_as_change(name) or _NOT_READS.intersection(pairwise(words)):
        return False
    verbs = [word for word in words if word in _READS]
    if verbs == ["query"] and (words == verbs or _PROGRAMS.intersection(words)):
        return False
    if not verbs or verbs[0] not in _NOUNS:
        return bool(verbs)
    # As a noun it is what some other verb acts on, as in empty_list and list_delete.
    return words == verbs or (words[-1] != verbs[0] and words[-1] not in _CHANGES)
