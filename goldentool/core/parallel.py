"""Spreading a large batch over processes, since threads share one interpreter lock."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from goldentool.core.errors import GoldenError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

T = TypeVar("T")

_ITEMS_FOR_A_PROCESS, _ITEMS_FOR_A_SPAN = 400, 100
_STOPS = signal.SIGINT, signal.SIGTERM


def worth_it(items: int, jobs: int | None) -> int:
    """How many processes. Only Linux forks: the libraries of macOS are not safe after one."""
    if sys.platform != "linux":
        return 1
    cores = len(os.sched_getaffinity(0))
    return max(1, min(cores, jobs or 8, items // _ITEMS_FOR_A_PROCESS))


def spread(
    work: Callable[[range], Iterable[T]], items: int, processes: int, finish: Callable[[], object] = int
) -> list[T]:
    """For work of one step."""
    with Forks([work], items, processes, finish) as forks, closing(forks.do(work)) as done:
        return list(done)


class Forks:
    """Each has the same spans of range(items) in every step, so what a step reads need not be sent anywhere.

    They are made at once, so make them before starting any thread. Each ends by calling `finish`.
    With one process, the steps are taken in this one.
    """

    def __init__(
        self,
        steps: Sequence[Callable[..., Iterable[Any]]],
        items: int,
        processes: int,
        finish: Callable[[], object] = int,
    ) -> None:
        self._steps, self._items, self._finish = steps, range(items), finish
        self._spans = [self._items[at : at + _ITEMS_FOR_A_SPAN] for at in self._items[::_ITEMS_FOR_A_SPAN]]
        self._forks: dict[Connection, BaseProcess] = {}
        self._is_busy = self._is_stopped = False
        if processes > 1:
            from multiprocessing import get_context

            context = get_context("fork")
            for number in range(processes):
                ours, theirs = context.Pipe()
                self._forks[ours] = context.Process(target=self._serve, args=(theirs, number, processes))
                self._forks[ours].start()
                theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Any later step is taken in this process."""
        forks, self._forks = self._forks, {}
        for pipe in forks:
            pipe.close()
        for fork in forks.values():
            fork.join()

    def do(self, step: Callable[..., Iterable[T]], *arguments: object) -> Generator[T, None, None]:
        """What `step` yields for each span, in order.

        On Ctrl-C each fork is interrupted once, what it still yields comes through, and then it is raised.
        """
        if not self._forks:
            yield from step(self._items, *arguments)
            return
        handlers = {number: signal.signal(number, self._stop) for number in _STOPS}
        try:
            for pipe in self._forks:
                pipe.send((self._steps.index(step), arguments))
            yield from self._collected()
        except (EOFError, ConnectionError):
            was_stopped = self._is_stopped
            self._stop()
            if not was_stopped:
                raise GoldenError(
                    "a worker process died before it had finished its share of the batch"
                ) from None
        except BaseException:
            self._stop()
            raise
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self._is_stopped:
            raise KeyboardInterrupt

    def _collected(self) -> Generator[Any, None, None]:
        from multiprocessing.connection import wait

        early: dict[int, list[Any] | Exception] = {}
        for wanted in range(len(self._spans)):
            while wanted not in early:
                for pipe in cast("list[Connection]", wait(list(self._forks))):
                    number, done, was_stopped = pipe.recv()
                    early[number] = done
                    if was_stopped:
                        self._stop()
            if isinstance(done := early.pop(wanted), Exception):
                raise done
            yield from done

    def _stop(self, *_: object) -> None:
        was_stopped, self._is_stopped = self._is_stopped, True
        for fork in () if was_stopped else self._forks.values():
            with suppress(ProcessLookupError):
                os.kill(fork.pid or 0, signal.SIGINT)

    # The rest runs in a fork.

    def _serve(self, pipe: "Connection", own: int, of: int) -> None:
        gc.freeze()  # A collection would copy every page that it shares with its parent.
        for stop in _STOPS:
            signal.signal(stop, self._interrupt)
        signal.signal(signal.SIGHUP, lambda *_: None)  # The parent heeds it, and passes it on.
        for parents in self._forks:
            parents.close()
        threading.Thread(target=self._leave_with_parent, daemon=True).start()
        with suppress(EOFError, ConnectionError):
            while True:
                step, arguments = pipe.recv()
                for number in range(own, len(self._spans), of):
                    done = self._take(self._steps[step], self._spans[number], *arguments)
                    pipe.send((number, done, self._is_stopped))
        self._finish()

    def _take(self, step: Callable[..., Iterable[Any]], *arguments: object) -> list[Any] | Exception:
        done: list[Any] = []
        try:
            self._is_busy = True
            try:
                done.extend(() if self._is_stopped else step(*arguments))
            finally:
                self._is_busy = False
        except KeyboardInterrupt:
            pass
        except Exception as error:
            from traceback import format_exc

            error.add_note(format_exc())
            return error
        return done

    def _interrupt(self, *_: object) -> None:
        is_first, self._is_stopped = not self._is_stopped, True
        if is_first and self._is_busy:
            raise KeyboardInterrupt

    def _leave_with_parent(self) -> None:
        from multiprocessing import parent_process

        if parent := parent_process():
            parent.join()
            self._finish()
            os._exit(1)
