"""Spreading a large batch over processes, since threads share one interpreter lock."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from goldentool.core.errors import GoldenError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")

_ITEMS_FOR_A_PROCESS, _ITEMS_FOR_A_TASK = 400, 100


def worth_it(items: int, jobs: int | None) -> int:
    """How many processes. Only Linux forks: the libraries of macOS are not safe after one."""
    if sys.platform != "linux":
        return 1
    cores = len(os.sched_getaffinity(0))
    return max(1, min(cores, jobs or 8, items // _ITEMS_FOR_A_PROCESS))


def spread(
    work: Callable[[range], Iterable[T]], items: int, processes: int, finish: Callable[[], object] = int
) -> Generator[T, None, None]:
    """What `work` yields for the spans of range(items), in order. Each fork ends by calling `finish`.

    The forks are made by this call, so make it before starting any thread. On Ctrl-C each is interrupted
    once, what it still yields comes through, and then KeyboardInterrupt is raised.
    """
    if processes == 1:
        return (item for item in work(range(items)))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork inherits `work`, which need not be picklable.
    pool = ProcessPoolExecutor(processes, get_context("fork"), _Fork.begin, (work, finish))
    spans = (range(items)[start : start + _ITEMS_FOR_A_TASK] for start in range(0, items, _ITEMS_FOR_A_TASK))
    return _collect(pool, [pool.submit(_Fork.do, span) for span in spans])


class _Fork:
    """The state of this process, if it is one of a pool."""

    work: Callable[[range], Iterable[Any]]
    is_busy = is_stopped = False

    @classmethod
    def begin(cls, work: Callable[[range], Iterable[Any]], finish: Callable[[], object]) -> None:
        from multiprocessing import parent_process, util

        def interrupt(*_: object) -> None:
            is_first, cls.is_stopped = not cls.is_stopped, True
            if is_first and cls.is_busy:
                raise KeyboardInterrupt

        def leave_with(parent: Any) -> None:
            parent.join()
            finish()
            os._exit(1)

        cls.work = work
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, lambda *_: None)  # The parent heeds it, and passes it on as SIGINT.
        util.Finalize(None, finish, exitpriority=0)
        threading.Thread(target=leave_with, args=(parent_process(),), daemon=True).start()

    @classmethod
    def do(cls, span: range) -> tuple[list[Any], bool]:
        done: list[Any] = []
        with suppress(KeyboardInterrupt):
            cls.is_busy = True
            try:
                done.extend(() if cls.is_stopped else cls.work(span))
            finally:
                cls.is_busy = False
        return done, cls.is_stopped


def _collect(pool: "Executor", tasks: "list[Future[tuple[list[T], bool]]]") -> Generator[T, None, None]:
    from concurrent.futures import BrokenExecutor
    from multiprocessing import active_children

    forks, stops = [fork.pid for fork in active_children() if fork.pid], []

    def stop(*_: object) -> None:
        stops.append(True)
        for pid in forks if len(stops) == 1 else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGINT)

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        while tasks:
            done, was_stopped = tasks.pop(0).result()
            yield from done
            if was_stopped:
                stop()
    except BrokenExecutor:
        if not stops:
            raise GoldenError("a worker process died before it had finished its share of the batch") from None
    except BaseException:
        stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if stops:
        raise KeyboardInterrupt
