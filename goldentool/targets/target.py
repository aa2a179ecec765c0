"""What every kind of target is given, and the reading of what it gives back."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile, TargetSettings
from goldentool.core.values import Json, equal, excerpt, json_or_text, parse_json, to_json
from goldentool.store.suite import Suite
from goldentool.targets.processes import Bounds, Processes

if TYPE_CHECKING:
    from goldentool.recording.client import ModelClient


class Site(NamedTuple):
    """Where one worker runs one ruleset's target. `proxy_env` starts the proxy if it is not up yet."""

    suite: Suite
    name: str
    ruleset: RulesetFile
    target: TargetSettings
    processes: Processes
    proxy_env: Callable[[], dict[str, str]]
    scratch: Callable[[], str]


class TargetCall(NamedTuple):
    input: Json
    documents: Mapping[str, bytes]
    datasets: Mapping[str, Json]
    expected_tools: list[ToolCall]
    bounds: Bounds
    client: "ModelClient"
    tools_so_far: tuple[ToolCall, ...] = ()

    def tool_results(self) -> list[Json]:
        """The expected calls. Those that earlier turns made come last, to answer only a repeat."""
        waiting, used = list(self.expected_tools), []
        for made in self.tools_so_far:
            same = (
                i for i, call in enumerate(waiting) if call.name == made.name and equal(call.args, made.args)
            )
            if (index := next(same, None)) is not None:
                used.append(waiting.pop(index))
        return [{"args": call.args, "result": None} | call.plain() for call in waiting + used]


class Runner(Protocol):
    def call(self, job: TargetCall) -> Outcome:
        """Raises NoVerdict where the target gave neither an output nor a coded failure."""

    def close(self) -> None: ...


@contextmanager
def laid_out(site: Site, files: Mapping[str, bytes]) -> Iterator[dict[str, str]]:
    """Copies, for as long as the run lasts: a target cannot alter the originals, nor keep vault content."""
    if not files:
        yield {}
        return
    with tempfile.TemporaryDirectory(dir=site.scratch()) as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        yield {name: os.path.join(folder, name) for name in files}


def reported_tools(calls: Json) -> list[ToolCall]:
    if not isinstance(calls, list) or not all(
        isinstance(c, dict) and isinstance(c.get("name"), str) for c in calls
    ):
        raise NoVerdict(
            f"the target's tools must be a list of {{name, args, result}}, not {excerpt(to_json(calls))}"
        )
    return [
        ToolCall(**{key: call[key] for key in ToolCall.__struct_fields__ if key in call}) for call in calls
    ]


def returned(value: Json) -> Outcome:
    """An object of just `output` (or `final`) and `tools` is an output with its tool calls."""
    if isinstance(value, dict) and value.keys() in ({"output", "tools"}, {"final", "tools"}):
        return Outcome(output=value.get("output", value.get("final")), tools=reported_tools(value["tools"]))
    return Outcome(output=value)


def printed(text: str, target: TargetSettings) -> Outcome:
    if target.output == "text":
        return Outcome(output=text)
    try:
        return returned(parse_json(text))
    except ValueError as error:
        if target.output == "json":
            raise NoVerdict(f"the target's output is not JSON ({error}): {excerpt(text)}") from None
        return Outcome(output=text)


def coded_failure(body: bytes, ruleset: RulesetFile) -> Outcome | None:
    """A registered failure, as a command prints it or an endpoint sends it."""
    match json_or_text(body.decode(errors="replace")):
        case {"failure": str(code), **rest}:
            if code not in ruleset.failure_codes:
                raise NoVerdict(f"the target failed with {code}, which is not in the ruleset's failure_codes")
            return Outcome(failure=code, tools=reported_tools(rest["tools"]) if "tools" in rest else None)
    return None


def utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NoVerdict("the target's output is not UTF-8") from None
