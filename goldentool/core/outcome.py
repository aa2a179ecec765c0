"""What one execution of a target produced."""

import re
from typing import TypeVar

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from goldentool.core.errors import NoVerdict
from goldentool.core.record import Count, Record, Text
from goldentool.core.recording import Call
from goldentool.core.typed import parse
from goldentool.core.values import Json, as_json, as_text

_OUTPUT_TOOL = re.compile(r"final_result(_[\w-]*)?")
# What pydantic-ai sends back for a call to it, where the conversation goes on.
_OUTPUT_RECEIPTS = (
    "Final result processed",
    "Output tool not used",
    "Fix the errors and try again",
    '{"error":',
)
_NOT_SEEN = (
    "the run's tool calls were not seen, so nothing can be said of them. Report them beside the output, "
    'as in {"output": …, "tools": [{"name": …, "args": …}]}, with "tools": [] for none'
)


class ToolCall(Record, frozen=True):
    """One call to a tool. `error` marks a call that failed."""

    name: Text
    args: Json = {}
    result: Json = UNSET
    error: Json = None

    @property
    def is_output(self) -> bool:
        """pydantic-ai has the model hand in its output as a call. A real tool of that name gives a result."""
        return bool(_OUTPUT_TOOL.fullmatch(self.name)) and (
            self.result is UNSET
            or bool(self.error)
            or any(words in as_text(self.result) for words in _OUTPUT_RECEIPTS)
        )


class Reply(Record, frozen=True):
    """The structure of a model's reply. In an expectation, a key that is left out asserts nothing."""

    finish_reason: str | UnsetType | None = UNSET
    refusal: bool | UnsetType = UNSET
    citations: Count | UnsetType = UNSET


class TokenCounts(Record, frozen=True):
    """Tokens, as a run itself tells of them. `input` takes in the cached ones."""

    input: Count
    output: Count
    cache_read: Count = 0
    cache_write: Count = 0
    model: str | None = None


class Unread(Record, frozen=True):
    """For each part of an outcome that its model calls did not give away, the reason."""

    tools: str | None = None
    reply: str | None = None


class TurnTaken(Record, frozen=True):
    """One turn of a conversation, which made so many of the run's calls. It may have got no reply."""

    reply: Json = UNSET
    calls: Count = 0

    @property
    def said(self) -> str:
        """Its part of an output of joined replies."""
        text = "" if self.reply is None or self.reply is UNSET else as_text(self.reply)
        return text if text.strip() else ""


def paragraphs_of(text: str) -> list[str]:
    """A blank line parts them, as it parts joined replies."""
    return re.split(r"\n\s*\n", text.strip()) if text.strip() else []


def user_turns(input: Json) -> list[Json]:
    """Empty where the input is no conversation's."""
    turns = input.get("turns") if isinstance(input, dict) else None
    return turns if isinstance(turns, list) else []


class Outcome(Record, frozen=True):
    """An output, a coded failure, or an error. `tools` is None where nobody reported any."""

    output: Json = UNSET
    failure: str | None = None
    error: str | None = None
    tools: list[ToolCall] | None = None
    reply: Reply | None = None
    unread: Unread = Unread()
    turns: list[TurnTaken] = []
    usage: list[TokenCounts] = []

    def with_listed_replies(self, input: Json) -> "Outcome":
        """As a ruleset with `replies: list` has it, where the turns are known."""
        turns = self.turns or ([TurnTaken(self.output)] if len(user_turns(input)) == 1 else [])
        if not turns or self.output is UNSET or (isinstance(self.output, list) and not self.turns):
            return self
        return replace(self, output=[None if turn.reply is UNSET else turn.reply for turn in turns])

    def by_turn(self) -> list["Outcome"]:
        """Calls that came after the last reply go with it."""
        found, start = [], 0
        for number, turn in enumerate(self.turns, 1):
            end = start + turn.calls if number < len(self.turns) else None
            failure = self.failure if turn.reply is UNSET else None
            found.append(
                Outcome(turn.reply, failure, tools=self.tools and self.tools[start:end], unread=self.unread)
            )
            start += turn.calls
        return found

    @property
    def why_tools_unseen(self) -> str | None:
        if self.unread.tools:
            return f"the run's tool calls are unknown: {self.unread.tools}"
        return _NOT_SEEN if self.tools is None else None

    def seen_tools(self) -> list[ToolCall]:
        """For a rule or check that is about the calls."""
        if why := self.why_tools_unseen:
            raise NoVerdict(why)
        return self.tools or []

    def known_tools(self) -> list[ToolCall]:
        """For one that looks at the calls too, if the run tells of any."""
        return self.seen_tools() if self.unread.tools else self.tools or []


class Trace(Struct, frozen=True):
    """A run that was made elsewhere and read from a file, or a case that has an input and no run yet.

    `stated` has the keys of a fixture that the file gives, such as `expect` and `checks`.
    """

    line: int
    id: str | None
    input: Json = UNSET
    outcome: Outcome = Outcome()
    has_goal: bool = False  # a shape whose input is a goal or a user's turns, which must not be empty
    models: tuple[str, ...] = ()
    description: str | None = None
    tags: tuple[str, ...] = ()
    answer: str | None = None  # of a conversation's output, what was not said on the way to a tool call
    stated: dict[str, Json] = {}
    calls: list[Call] = []  # not yet redacted, where the file is a recording of HTTP
    secrets: list[str] = []  # the credentials that they were made with


M = TypeVar("M", Outcome, Trace)


def made_by_plugin(made: object, kind: type[M]) -> M:
    """Held to its type, with its Python values turned into JSON as a Python target's are."""

    def plain(item: object) -> Json:
        if isinstance(item, Trace | Outcome | ToolCall | Reply | Unread | TurnTaken | TokenCounts):
            return {key: plain(part) for key, part in asdict(item).items() if part is not UNSET}
        return list(map(plain, item)) if isinstance(item, list) else as_json(item)

    if not isinstance(made, kind):
        raise NoVerdict(f"it must give a goldentool.extend.{kind.__name__}, and gave a {type(made).__name__}")
    return parse(plain(made), kind)
