"""Plug-ins that do their job, and others that go wrong in each way."""

import contextlib
import sys
from pathlib import Path

from goldentool import extend


class Near(extend.Rule, frozen=True):
    requirement = "is near the approved point"
    metres: float = 1

    def differences(self, pair):
        distance = abs(pair.actual.pop("x") - pair.approved.pop("x"))
        if distance > self.metres:
            yield extend.Difference(f"{distance} m away", {"metres": distance})


class Caseless(extend.Rule, frozen=True):
    applies_to = "string"

    def differences(self, pair):
        return [] if pair.actual.lower() == pair.approved.lower() else [extend.Difference("other letters")]


class Short(extend.Check, frozen=True):
    most: int

    def violations(self, evidence):
        for path, text in evidence.at("$"):
            if len(text) > self.most:
                yield extend.Violation(path, "too long, says lead@firm.org", actual=text)


class Unruly(extend.Rule, extend.Check, extend.Target, frozen=True):
    how: str

    def differences(self, *_):
        if self.how == "exits":
            sys.exit(0)
        if self.how == "unsure":
            raise extend.NoVerdict("the database is down")
        answers = {"none": None, "true": True, "texts": ["bad"], "numbers": [extend.Difference(1)]}
        return answers[self.how]

    violations = call = differences


@contextlib.contextmanager
def connection(site):
    log = Path(site.root, "../connection.log")
    with log.open("a") as file:
        print("open", file=file)
        yield
        print("closed", file=file)


class Letters(extend.Target, frozen=True):
    def call(self, site, call):
        site.kept(connection)
        if not call.input:
            return extend.Outcome(failure="EMPTY")
        return extend.Outcome(set(call.input), tools=[extend.ToolCall("split", {"as": ("a", "set")})])


class Arrows(extend.Importer, frozen=True):
    def recognises(self, head):
        return " -> " in head

    def read(self, lines, path):
        for number, line in enumerate(lines, 1):
            if " -> " not in line:
                raise extend.BadFile(path, "no arrow", number)
            name, output = line.strip().split(" -> ")
            yield extend.Trace(number, name, name, extend.Outcome(output))


class Rival(Arrows, frozen=True):
    def recognises(self, head):
        return "rival" in head
