"""Work that is not done again for what was met a moment ago, such as a batch's ruleset."""

from collections.abc import Callable
from typing import TypeVar

R = TypeVar("R")
T = TypeVar("T")

_MOST, _MOST_CHARACTERS = 64, 250_000


def once_for_each(work: Callable[[R], T]) -> Callable[[R], T]:
    """By identity, for a frozen record that has no hash. The record is kept, so its id stays its own."""
    done: dict[int, tuple[R, T]] = {}

    def remembered(record: R) -> T:
        if (found := done.get(id(record))) is None:
            if len(done) >= _MOST:
                done.clear()
            found = done[id(record)] = record, work(record)
        return found[1]

    return remembered


def for_recent_texts(work: Callable[[str], T]) -> Callable[[str], T]:
    """What is made of a text takes many times its memory, so the bound is on their length."""
    done: dict[str, T] = {}
    held = 0

    def remembered(text: str) -> T:
        nonlocal held
        if (found := done.get(text)) is None:
            if held > _MOST_CHARACTERS and len(done) > 2:
                done.clear()
                held = 0
            found = done[text] = work(text)
            held += len(text) + 20
        return found

    return remembered
