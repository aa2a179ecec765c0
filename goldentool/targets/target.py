"""What a kind of target is, and what it is given."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.registry import Technique
from goldentool.core.ruleset import TargetKeys
from goldentool.core.stopwatch import Stopwatch
from goldentool.core.values import Json, equal, to_json
from goldentool.store.project import Project
from goldentool.store.suite import RulesetFolder
from goldentool.targets.processes import Bounds, Child, Processes, crash_of

if TYPE_CHECKING:
    from goldentool.recording.client import ModelClient


T = TypeVar("T")


class Site:
    """Where one thread runs one ruleset's target. `environment` starts the proxy if it is not up yet."""

    def __init__(
        self,
        folder: RulesetFolder,
        project: Project,
        processes: Processes,
        environment: Callable[[Mapping[str, str] | None], dict[str, str]],
    ) -> None:
        self.folder, self.root, self.processes, self.environment = (
            folder,
            project.root,
            processes,
            environment,
        )
        self.ruleset, self._project = folder.suite.ruleset(folder.ruleset), project
        self.reports_calls = False  # the target has been seen to take a list for its tool calls
        self.fork: Callable[[], Child | None] | None = None  # gives a worker with the target imported
        self._kept: dict[object, Any] = {}
        self._open = ExitStack()

    @property
    def settings(self) -> TargetKeys:
        assert self.ruleset.target
        return self.ruleset.target.written

    @cached_property
    def is_conversation(self) -> bool:
        return self.ruleset.is_conversation

    @cached_property
    def env(self) -> dict[str, str]:
        """The target's own variables, and those that bring its requests to the recording."""
        return self.environment(self.settings.env)

    def kept(self, make: "Callable[[Site], T]") -> T:
        """What `make` made for the first run here. A context manager is closed when the batch ends."""
        if make not in self._kept:
            made = make(self)
            self._kept[make] = (
                self._open.enter_context(made) if isinstance(made, AbstractContextManager) else made
            )
        return cast(T, self._kept[make])

    def run(self, argv: Sequence[str], call: "TargetCall", input: bytes = b"") -> Outcome:
        """A command's outcome, with all that a `command` target has: recordings, limits and documents."""
        from goldentool.targets.outputs import coded_failure, printed, utf8

        data = {"GOLDENTOOL_DATASETS": call.datasets, "GOLDENTOOL_TOOL_RESULTS": call.tool_results()}
        data["GOLDENTOOL_CONTEXT"] = call.context
        files = {name: to_json(value).encode() for name, value in data.items() if value}
        with self.laid_out(call.documents) as documents, self.laid_out(files) as paths:
            with call.watch.paused():
                env = self.env | paths | {"GOLDENTOOL_DOCUMENTS": to_json(documents)}
            env |= {"GOLDENTOOL_SESSION_ID": call.session_id} if call.session_id else {}
            try:
                ended = self.processes.run(argv, env, input, call.bounds)
            except NoVerdict as error:
                raise NoVerdict(f"the target: {error}") from None
        if ended.code == 0:
            return printed(utf8(ended.output).removesuffix("\n"), self.settings, call.keeps_whole)
        if ended.code > 0 and (failure := coded_failure(ended.output, self.ruleset)):
            return failure
        raise crash_of("the target", ended.code, ended.log)

    def laid_out(self, files: Mapping[str, bytes]) -> AbstractContextManager[dict[str, str]]:
        """Copies, while the run lasts: a target cannot alter the originals, nor keep vault content."""
        return self._copies(files) if files else nullcontext({})

    @contextmanager
    def _copies(self, files: Mapping[str, bytes]) -> Iterator[dict[str, str]]:
        import tempfile

        with tempfile.TemporaryDirectory(dir=self._project.state_folder("scratch")) as folder:
            for name, data in files.items():
                Path(folder, name).write_bytes(data)
            yield {name: os.path.join(folder, name) for name in files}

    def close(self) -> None:
        self._kept.clear()
        self._open.close()


class TargetCall(NamedTuple):
    input: Json
    documents: Mapping[str, bytes]
    datasets: Mapping[str, Json]
    expected_tools: list[ToolCall]
    bounds: Bounds
    client: "ModelClient"
    tools_so_far: tuple[ToolCall, ...] = ()
    context: Mapping[str, Json] = {}  # what a conversation's input has beside its turns
    session_id: str | None = None  # a conversation's
    watch: Stopwatch = Stopwatch()  # paused for what only a first run would pay, such as a process's start
    keeps_whole: bool = False  # the approved output is an envelope, and stays one

    def tool_results(self) -> list[Json]:
        """The expected calls. Those that earlier turns made come last, to answer only a repeat."""
        if not self.expected_tools:
            return []
        waiting, used = list(self.expected_tools), []
        for made in self.tools_so_far:
            same = (
                i for i, call in enumerate(waiting) if call.name == made.name and equal(call.args, made.args)
            )
            if (index := next(same, None)) is not None:
                used.append(waiting.pop(index))
        return [{"args": call.args, "result": None} | call.plain() for call in waiting + used]


class Target(Technique, frozen=True):
    """A kind of target. Its fields are its options."""

    # How long it may go on making requests after it has answered.
    lingers: ClassVar[float] = 0

    @property
    def files(self) -> list[str]:
        """Those that it reads, as its ruleset names them."""
        return []

    @property
    def runs_alone(self) -> bool:
        """Whether only one of it can be running on a machine."""
        return False

    @property
    def is_hidden(self) -> bool:
        """Whether goldentool can see none of its requests."""
        return False

    def call(self, site: Site, call: TargetCall) -> Outcome:
        """Raises NoVerdict where the target gave neither an output nor a coded failure."""
        raise NotImplementedError("a target needs the method call")
