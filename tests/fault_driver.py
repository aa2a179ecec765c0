"""Runs one goldentool command again and again, with a fault one step later each time.

usage: fault_driver.py kill|full|interrupt REPOSITORY ARGUMENT...
Each attempt has a copy of the repository beside it, named for its step. The last is the undisturbed one.
"""

import errno
import gc
import itertools
import os
import shutil
import signal
import sys
from contextlib import chdir

from goldentool.cli.app import run_app
from goldentool.cli.boundary import guarded
from goldentool.store import transaction

UNDISTURBED = 99


def attempt(fault, step, arguments):
    steps = itertools.count()

    def faulty(function, can_fill=True):
        def wrapper(*args, **options):
            if (can_fill or fault != "full") and next(steps) == step:
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise (
                    KeyboardInterrupt
                    if fault == "interrupt"
                    else OSError(errno.ENOSPC, "No space left on device")
                )
            return function(*args, **options)

        return wrapper

    os.replace, os.unlink = faulty(os.replace), faulty(os.unlink, can_fill=False)
    transaction.stage = faulty(transaction.stage)
    code = guarded(lambda: run_app(arguments))
    return UNDISTURBED if code == 0 and next(steps) <= step else code


def main(fault, repository, *arguments):
    gc.disable()
    # A rehearsal imports what the command needs, which each fork would otherwise do again.
    with chdir(shutil.copytree(repository, f"{repository}.rehearsal")):
        assert guarded(lambda: run_app(list(arguments))) == 0
    for step in itertools.count():
        copy = shutil.copytree(repository, f"{repository}-{step:03}")
        if (child := os.fork()) == 0:
            os.chdir(copy)
            os._exit(attempt(fault, step, list(arguments)))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == UNDISTURBED:
            return
        assert code in {"kill": (-9,), "full": (2,), "interrupt": (130,)}[fault], (step, code)


if __name__ == "__main__":
    main(*sys.argv[1:])
