"""Accounting for every part of what is read: it is used, known to be beside the point, or unknown."""

import re
from collections.abc import Collection, Iterable

from msgspec import UNSET

from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.paths import format_step
from goldentool.core.plain import some_of
from goldentool.core.signs import (
    ANSWER,
    CALL,
    ERROR,
    EXPECTATION,
    Sign,
    is_empty,
    names_an_answer,
    names_an_expectation,
    signs_in,
)
from goldentool.core.values import Json, brief

_MOST_NAMES = 200
_MAPPED_TO = {CALL: "tools", ERROR: "error", ANSWER: "output", EXPECTATION: "expected"}


def keys(names: str) -> frozenset[str]:
    return frozenset(names.split())


class Account:
    """Of one file. A reader reports what it did not use, and calls `settle` at the end of each run.

    Only a reader that makes fixtures `wants_expectations`. With `takes_maps`, a message may advise --map.
    """

    def __init__(self, ignored: Iterable[str] = (), wants_expectations: bool = False) -> None:
        self.ignored = {name.removeprefix("$.") for name in ignored}
        self.wants_expectations = wants_expectations
        self.takes_maps = False
        self.format = "json"
        self.unknown_names: dict[str, None] = {}
        self.passed_over: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._doubts: list[tuple[str, Sign]] = []

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubts)

    def fields(self, value: Json, place: str) -> "Fields":
        if not isinstance(value, dict):
            raise ValueError(f"expected an object at {place}, found {brief(value, 40)}")
        return Fields(value, place, self)

    def unknown(self, name: str, value: Json, place: str, holds: str | None = None) -> None:
        """`holds` is what the reader knows could be there, whatever it looks like."""
        if name in self.ignored:
            return
        self.search(name, value, place)
        if not holds and self.wants_expectations and names_an_expectation(name):
            holds = EXPECTATION
        if holds:
            self._doubts.append((name, Sign(holds, place)))
        _remember(self.unknown_names, name)

    def harmless(self, name: str, value: Json, place: str) -> None:
        """A part such as `metadata`, which needs no word unless a call or an error was put in it."""
        self.search(name, value, place)
        _remember(self.passed_over, name)

    def search(self, name: str, value: Json, place: str, only_calls: bool = False) -> None:
        """With `only_calls`, the value may be the user's data, with errors and steps of its own."""
        for sign in signs_in(name, value, place, self.ignored):
            if not only_calls or (sign.of == CALL and (sign.is_sure or sign.args is not None)):
                self._doubts.append((name, sign))

    def note(self, name: str, warning: str) -> None:
        """For a part that is understood, and cannot be used."""
        if name not in self.ignored:
            _remember(self._notes, warning)

    def doubt(self, outcome: Outcome, repeated: Iterable[ToolCall] = ()) -> tuple[str, Sign] | None:
        """The first unused part of this run that could change its verdict, and its name.

        A copy of a call that was read hides nothing. `repeated` has the other calls that were understood.
        """
        doubts, self._doubts = self._doubts, []
        calls = [*(outcome.tools or ()), *repeated] if doubts else []
        for name, sign in doubts:
            if not any(map(sign.repeats, calls)) and not (outcome.error and sign.of in (ERROR, ANSWER)):
                return name, sign
        return None

    def settle(self, outcome: Outcome, repeated: Iterable[ToolCall] = ()) -> None:
        """Raises ValueError at a doubt."""
        if found := self.doubt(outcome, repeated):
            raise ValueError(self._refusal(*found))

    def _refusal(self, name: str, sign: Sign) -> str:
        field, at = _MAPPED_TO.get(sign.of), sign.place
        if sign.of == CALL and (in_list := re.match(r"(.*?)\[\d+\]", at)):
            at = in_list[1] if in_list[0] == at else ""
        can_map = self.takes_maps and field and at.startswith("$") and not re.search(r"\[\d+\]", at)
        mapping = f"read it with --map {_word(f'{field}={at}')}, or " if can_map else ""
        return (
            f"{name!r} is not understood, and could hold {sign.of} (at {sign.place}); "
            f"{mapping}leave it out with --ignore-part {_word(name)}"
        )

    def warnings(self, path: str) -> list[str]:
        found = [f"{path}: {note}" for note in self._notes]
        if names := list(self.unknown_names):
            advice = "--map reads one, and " if self.takes_maps else ""
            found.insert(
                0,
                f"{path}: not read: {some_of(names, 20)}. {advice}--ignore-part NAME leaves one out quietly",
            )
        return found


class NoAccount(Account):
    """For what is read only in passing."""

    def unknown(self, name: str, value: Json, place: str, holds: str | None = None) -> None:
        pass

    def harmless(self, name: str, value: Json, place: str) -> None:
        pass

    def search(self, name: str, value: Json, place: str, only_calls: bool = False) -> None:
        pass

    def note(self, name: str, warning: str) -> None:
        pass


class ReplyAccount(NoAccount):
    """For a model's reply in a run, where there is no file to warn of and no flag to give."""

    def unknown(self, name: str, value: Json, place: str, holds: str | None = None) -> None:
        if any(sign.of == CALL and sign.is_sure for sign in signs_in(name, value, place)):
            raise ValueError(f"its part {name!r} is not understood, and could hold {CALL}")


NO_ACCOUNT = NoAccount()
OF_A_REPLY = ReplyAccount()


class Fields:
    """An object that is being read. What is not taken from it goes to the account when it is closed."""

    __slots__ = ("account", "place", "rest")

    def __init__(self, value: dict[str, Json], place: str, account: Account) -> None:
        self.rest, self.place, self.account = dict(value), place, account
        for name in account.ignored:
            self.rest.pop(name, None)

    def at(self, key: str) -> str:
        return self.place + format_step(key)

    def take(self, *names: str, default: Json = None) -> Json:
        """Of several spellings, the first that is not empty. Another that says something else stays."""
        rest, found = self.rest, UNSET
        for name in names:
            if name not in rest:
                continue
            if is_empty(found) and (found is UNSET or rest[name] is not None):
                found = rest.pop(name)
            elif rest[name] == found:
                del rest[name]
        return default if found is UNSET else found

    def word(self, *names: str) -> str | int | None:
        """A status or the like. One of any other form stays."""
        for name in names:
            value = self.rest.get(name)
            if type(value) is int or (type(value) is str and not value.startswith(("{", "["))):
                del self.rest[name]
                return value
        return None

    def inner(self, *names: str) -> "Fields":
        name = next((name for name in names if not is_empty(self.rest.get(name))), names[0])
        return self.account.fields(self.take(name) or {}, self.at(name))

    def each(self, *names: str) -> list[tuple[Json, str]]:
        """The items of the lists under these keys, with their places. A lone value is an item too."""
        found: list[tuple[Json, str]] = []
        for name in names:
            if isinstance(value := self.rest.pop(name, None), list):
                at = self.at(name)
                found += [(item, f"{at}[{index}]") for index, item in enumerate(value)]
            elif value is not None:
                found.append((value, self.at(name)))
        return found

    def drop(self, names: Iterable[str]) -> None:
        """Parts that the format defines, and that say nothing of what the run did."""
        for name in names:
            if not is_empty(self.rest.pop(name, None)):
                _remember(self.account.passed_over, name)

    def close(self, harmless: Collection[str] = (), lacks_answer: bool = False) -> None:
        for name, value in self.rest.items():
            if is_empty(value):
                continue
            if name in harmless:
                self.account.harmless(name, value, self.at(name))
            else:
                holds = ANSWER if lacks_answer and names_an_answer(name) else None
                self.account.unknown(name, value, self.at(name), holds)


def _remember(names: dict[str, None], name: str) -> None:
    if len(names) < _MOST_NAMES:
        names[name] = None


def _word(text: str) -> str:
    """As it can be typed in a shell."""
    if re.fullmatch(r"[\w.=$-]+", text):
        return text
    return "'" + text.replace("'", '"') + "'"
