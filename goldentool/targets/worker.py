"""Runs in the project's interpreter (3.8 or later), which need not have goldentool: standard library only.

One JSON message a line comes in on stdin, and one answer a line goes out on stdout.
"""

from __future__ import annotations

import _thread
import gc
import importlib
import importlib.machinery
import importlib.util
import inspect
import json
import os
import signal
import sys
import time
from contextlib import nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # Their source is run just before this file's.
    from goldentool.core.python_values import json_value
    from goldentool.targets.arguments import BadArgument, converted, for_a_turn, wanted_types
    from goldentool.targets.forking import Forker


class ToolResults(list):  # type: ignore[type-arg]
    """The fixture's expected calls. Calling it answers one, and reports that call."""

    def __init__(self, expected: list[Any]) -> None:
        super().__init__(expected)
        self._waiting = list(expected)
        self.made: list[Any] = []

    def __call__(self, name: str, args: Any = None, /, **keywords: Any) -> Any:
        args = json_value(keywords if args is None else args)
        found = next((c for c in self._waiting if c["name"] == name and c["args"] == args), None)
        if found is None:
            # It is reported as made: an agent that tried the wrong refund has not merely had a failed call.
            self.made.append({"name": name, "args": args})
            return {"error": "the fixture has no result for this call"}
        self._waiting.remove(found)
        self._waiting.append(found)
        self.made.append(found)
        return found["result"]


class FrozenModules(dict):  # type: ignore[type-arg]
    """Imports a signed version's checks from the sources in its tag, and not from today's files."""

    def find_spec(self, name: str, within: Any = None, _: Any = None) -> Any:
        if name in self:
            path = os.path.join(ROOT, self[name]["path"])
            loader: Any = importlib.machinery.SourceFileLoader(name, path)
            loader.get_code = lambda _: compile(self[name]["source"].encode("latin-1"), path, "exec", 0, True)
            return importlib.util.spec_from_file_location(name, path, loader=loader)
        below = [module["path"] for key, module in self.items() if key.startswith(name + ".")]
        if below and not any(os.path.isdir(os.path.dirname(os.path.join(ROOT, path))) for path in below):
            return importlib.machinery.PathFinder.find_spec(name, within) or importlib.machinery.ModuleSpec(
                name, None, is_package=True
            )
        return None

    def take(self, modules: dict[str, Any]) -> None:
        if not self:
            sys.meta_path.insert(0, self)
        for name in modules.keys() - self.keys():
            sys.modules.pop(name, None)
        self.update(modules)


FROZEN = FrozenModules()


@lru_cache(maxsize=None)
def load(name: str) -> tuple[Any, list[inspect.Parameter]]:
    module, _, attributes = name.partition(":")
    # What an import makes stays alive, and an SDK makes so much that collecting would add to its time.
    usual, rare = gc.get_threshold(), (1_000_000, 10, 10)
    gc.set_threshold(*rare)
    try:
        function: Any = importlib.import_module(
            module[:-3].replace("/", ".") if module.endswith(".py") else module
        )
    finally:
        if gc.get_threshold() == rare:
            gc.set_threshold(*usual)
    gc.freeze()
    for attribute in attributes.split("."):
        function = getattr(function, attribute)
    return function, list(inspect.signature(function).parameters.values())


@lru_cache(maxsize=None)
def event_loop() -> Any:
    """One for all runs, since a client made at import is bound to the loop that first used it."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


@lru_cache(maxsize=None)
def names_of(name: str) -> list[str]:
    return [parameter.name for parameter in load(name)[1]]


@lru_cache(maxsize=None)
def types_for(name: str) -> dict[str, Any]:
    return wanted_types(*load(name))


@lru_cache(maxsize=None)
def signature_of(name: str) -> tuple[dict[str, inspect.Parameter], str, set[str], bool]:
    """The parameters that can be named, the first, those that are required, and whether it takes any."""
    parameters = load(name)[1]
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    required = {
        p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    return named, parameters[0].name if parameters else "", required, takes_any


def bind(name: str, value: Any, extras: dict[str, Any], spread: bool) -> tuple[list[Any], dict[str, Any]]:
    """An extra named `NAME?` gives the reason why `NAME` cannot be had."""
    (named, first, required, takes_any), kinds = signature_of(name), types_for(name)
    wanted = {key: item for key, item in extras.items() if key in named and (spread or key != first)}

    def typed(key: str, item: Any) -> Any:
        may_be_none = key == "expected" or (key in named and named[key].default is None)
        return (
            item if key not in kinds or (item is None and may_be_none) else converted(kinds[key], item, key)
        )

    for key in wanted:
        if key + "?" in extras:
            raise BadArgument(extras[key + "?"])
        if key not in ("tool_calls", "tool_results"):  # what the target does to these is read afterwards
            wanted[key] = typed(key, wanted[key])
    if (
        spread
        and isinstance(value, dict)
        and required <= {*value, *wanted}
        and (takes_any or value.keys() <= named.keys())
    ):
        try:
            return [], {**wanted, **{key: typed(key, item) for key, item in value.items()}}
        except BadArgument:
            # A model may have a field with the name of its parameter: run(query: Query).
            if first not in kinds or not required <= {first, *wanted} or isinstance(value.get(first), dict):
                raise
    return [typed(first, value)], wanted


def invoke(name: str, value: Any, extras: dict[str, Any], spread: bool) -> Any:
    args, keywords = bind(name, value, extras, spread)
    with whole_run():
        result = load(name)[0](*args, **keywords)
        return event_loop().run_until_complete(result) if inspect.isawaitable(result) else result


def whole_run() -> Any:
    if not IS_SEALED:
        return nullcontext()
    background = importlib.import_module("goldentool_background")
    return background.finishing(lambda: event_loop.cache_info().currsize and event_loop())


def answer(message: dict[str, Any]) -> dict[str, Any]:
    """A message with no input only loads the function."""
    extras, is_target = message.get("extras", {}), "codes" in message
    made: list[Any] = []
    if is_target:
        extras["tool_results"] = results = ToolResults(extras["tool_results"])
        extras["tool_calls"] = made = results.made
    if message.get("frozen"):
        FROZEN.take(message["frozen"])
    try:
        load(message["function"])
    except (Exception, SystemExit) as error:
        return examined(error, f"cannot be loaded by {sys.executable}:")
    if "input" not in message:
        return {}
    if not is_target and sys.flags.optimize:
        return {"error": f"would lose every `assert`, since {sys.executable} is started with -O"}
    takes = names_of(message["function"])
    try:
        given = message["input"]
        if "turn" in message:
            given = for_a_turn(load(message["function"])[1], given, message["turn"], extras)
        value = invoke(message["function"], given, extras, is_target)
        return {"value": value, "tools": made, "takes": takes}
    except BadArgument as error:
        return {"error": f"cannot be given its arguments: {error}"}
    except (Exception, SystemExit) as error:
        if not is_target and isinstance(error, AssertionError):
            return {"value": [False, str(error) or describe(error)], "takes": takes}
        code = getattr(error, "code", None)
        names = [
            getattr(code, "value", code),
            getattr(code, "name", None),
            *(c.__name__ for c in type(error).__mro__),
        ]
        failure = next(
            (str(name) for name in names if name is not None and str(name) in message.get("codes", ())), None
        )
        return (
            {"failure": failure, "tools": made, "takes": takes}
            if failure
            else {**examined(error, "raised"), "crash": type(error).__name__}
        )


def examined(error: BaseException, what: str) -> dict[str, Any]:
    """Its traceback starts below the worker's own frames, which have no file."""
    import traceback

    trace = error.__traceback__
    while trace and trace.tb_next and not is_the_projects(trace.tb_frame.f_code.co_filename):
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace)).replace(ROOT + os.sep, "")
    text = text.encode(errors="replace").decode().rstrip()
    if type(error).__name__ == "BdbQuit":
        what = "met a breakpoint(), at which only `run --pdb` stops, and raised"
    elif STOPS:
        import pdb

        print(f"{text}\nc goes on to the next crash, and q to the end", flush=True)
        debugger = pdb.Pdb(nosigint=True)
        debugger.reset()
        debugger.interaction(None, trace)
        if debugger.quitting:
            STOPS.clear()
    return {"error": f"{what} {describe(error)}", "traceback": text}


def imported() -> list[str]:
    # Not getattr, which a lazy module answers by loading itself.
    modules = [m for m in list(sys.modules.values()) if issubclass(type(m), type(sys))]
    files = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    return [os.path.relpath(file, ROOT) for file in files if isinstance(file, str) and is_the_projects(file)]


def describe(error: BaseException) -> str:
    import traceback

    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_the_projects(f.filename)]
    place = f" ({os.path.relpath(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}".encode(errors="replace").decode()


def is_the_projects(path: str) -> bool:
    return path.startswith(ROOT + os.sep) and "site-packages" not in path


def leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    # The pipes move aside, so that the user's print() and input() cannot meet them.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    STOPS.extend(map(int, os.environ.pop("GOLDENTOOL_PDB", "").split()))
    for lent, own in zip(STOPS, (0, 2)):
        os.dup2(lent, own)
        os.close(lent)
    os.dup2(2, 1)
    sys.path[:] = [
        ROOT,
        *filter(None, sys.path),
        os.path.join(ROOT, "src"),
        os.path.join(ROOT, sys.argv.pop()),
    ]
    if IS_SEALED:
        # An interpreter may be one that passes over PYTHONPATH.
        sys.path.append(json.loads(os.environ["GOLDENTOOL_SEAL"])["folder"])
        importlib.import_module("goldentool_seal").install(os.environ["GOLDENTOOL_SEAL"])
        # With no main file, python-dotenv takes this for a REPL and passes over the .env beside the app.
        # Unsealed, that file could lead round the proxy. The spec stops multiprocessing opening the path.
        spec = importlib.machinery.ModuleSpec("__main__", None)
        globals().update(__file__=os.path.join(ROOT, "__main__.py"), __spec__=spec)
    # A run writes nothing to the work tree, and that includes bytecode.
    loader: Any = importlib.machinery.SourceFileLoader
    write = loader.set_data
    loader.set_data = lambda self, path, *a, **k: is_the_projects(path) or write(self, path, *a, **k)
    serve(questions, answers)


def attend() -> int:
    # Not a `threading.Thread`: gevent cannot patch a process that has a second one.
    _thread.start_new_thread(leave_with, (os.getppid(),))
    return os.getpid()


def serve(questions: Any, answers: Any) -> None:
    me, forker = attend(), None
    for line in questions:
        message = json.loads(line.decode())
        if "fork" in message and forker:
            result: dict[str, Any] = {
                "pid": forker.fork(message["fork"], questions.fileno(), answers.fileno())
            }
            if not result["pid"]:
                me = attend()
                continue
        elif "template" in message:
            forker = Forker()
            result = {**answer(message), "is_fit": forker.is_fit()}
        else:
            result = answer(message)
        if message.get("imports"):
            result["imports"] = imported()
        if os.getpid() != me:
            os._exit(0)
        try:
            text = json.dumps(json_value(result))
        except Exception as error:
            text = json.dumps({"error": f"returned what JSON cannot hold: {error}"})
        answers.write(text.encode() + b"\n")
        answers.flush()
    if forker:
        forker.leave()


ROOT, IS_SEALED = os.getcwd(), "GOLDENTOOL_SEAL" in os.environ
STOPS: list[int] = []  # Under --pdb, the descriptors of the terminal, until the user quits.

if __name__ == "__main__":
    main()
