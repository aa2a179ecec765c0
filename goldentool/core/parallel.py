"""Spreading a large batch over forked processes, since threads share one interpreter lock."""

import os
import selectors
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

import msgspec

from goldentool.core.errors import GoldenError

T = TypeVar("T")

_ITEMS_FOR_A_PROCESS = 400
_ITEM, _FAULT, _BUG = b"=", b"!", b"?"


def worth_it(items: int, jobs: int | None) -> int:
    """How many processes. Only Linux forks: the libraries of macOS are not safe after one."""
    if sys.platform != "linux":
        return 1
    cores = len(os.sched_getaffinity(0))
    return max(1, min(cores, jobs or 8, items // _ITEMS_FOR_A_PROCESS))


def spread(work: Callable[[int], Iterable[T]], processes: int, kind: Any) -> Generator[T, None, None]:
    """What `work(0)`, `work(1)`… yield, as it comes. `kind` is its type, to cross a pipe as JSON.

    The forks are made by this call, so make it before starting any thread. On Ctrl-C each is interrupted
    once, what it still yields comes through, and then KeyboardInterrupt is raised.
    """
    if processes == 1:
        return (item for item in work(0))
    children: dict[int, int] = {}
    for share in range(processes):
        reading, writing = os.pipe()
        if (pid := os.fork()) == 0:
            for inherited in (reading, *children):
                os.close(inherited)
            _serve(work, share, writing)
        os.close(writing)
        children[reading] = pid
    return _collect(children, msgspec.json.Decoder(kind))


def _serve(work: Callable[[int], Iterable[T]], share: int, descriptor: int) -> NoReturn:
    code = 1
    try:
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with open(descriptor, "wb", buffering=2**16) as pipe:
            flushed = 0.0
            try:
                for item in work(share):
                    pipe.write(_ITEM + msgspec.json.encode(item) + b"\n")
                    if time.monotonic() - flushed > 0.05:
                        pipe.flush()
                        flushed = time.monotonic()
                code = 0
            except (GoldenError, OSError) as error:
                pipe.write(_FAULT + msgspec.json.encode(str(error)) + b"\n")
            except Exception:
                import traceback

                pipe.write(_BUG + msgspec.json.encode(traceback.format_exc()) + b"\n")
    finally:
        os._exit(code)


def _collect(children: dict[int, int], decoder: "msgspec.json.Decoder[T]") -> Generator[T, None, None]:
    interrupted = False

    def stop(*_: object) -> None:
        nonlocal interrupted
        for pid in children.values() if not interrupted else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        interrupted = True

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    selector, rests = selectors.PollSelector(), dict.fromkeys(children, b"")
    for descriptor in children:
        selector.register(descriptor, selectors.EVENT_READ)
    try:
        while selector.get_map():
            for key, _ in selector.select():
                data = os.read(key.fd, 2**20)
                if not data:
                    selector.unregister(key.fd)
                *lines, rests[key.fd] = (rests[key.fd] + data).split(b"\n")
                for line in lines:
                    if not line.startswith(_ITEM):
                        message = msgspec.json.decode(line[1:])
                        raise GoldenError(message) if line.startswith(_FAULT) else RuntimeError(message)
                    yield decoder.decode(line[1:])
    except BaseException:
        stop()
        raise
    finally:
        for descriptor in children:
            os.close(descriptor)
        statuses = [os.waitpid(pid, 0)[1] for pid in children.values()]
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if interrupted:
        raise KeyboardInterrupt
    if any(statuses):
        raise GoldenError("a worker process died before it had finished its share of the batch")
