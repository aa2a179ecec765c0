"""A Python script run in a fork of an interpreter that has done its slow imports already.

The fork is a real process, with its own folder, environment and streams, and it ends as Python always does.
"""

import atexit
import functools
import gc
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

READ_AT_START = "PYTHON", "LC_", "LANG", "TZ"
TIME_LIMIT = 600
STREAMS = "stdin", "stdout", "stderr"


def run_in_fork(warm_up, argv, cwd, env, input):
    """What `subprocess.run` would give. `warm_up` is code, which is run once for all the forks."""
    parent = _parent(warm_up, **{name: env[name] for name in env if name.startswith(READ_AT_START)})
    script = shutil.which(argv[0], path=env["PATH"]) or argv[0]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(input)
        print(json.dumps([[script, *argv[1:]], str(cwd), env, folder]), file=parent.stdin, flush=True)
        code = int(parent.stdout.readline())
        printed = (Path(folder, name).read_text(errors="replace") for name in STREAMS[1:])
        return subprocess.CompletedProcess(argv, code, *printed)


@functools.cache
def _parent(warm_up, **env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env |= {"PATH": os.environ["PATH"]}
    process = subprocess.Popen([sys.executable, "-P", __file__, warm_up], env=env, **pipes)
    atexit.register(process.communicate)
    return process


def _serve(warm_up):
    """It returns only in a fork, with that fork's request."""
    with open(os.dup(0)) as requests, open(os.dup(1), "w") as codes:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        with suppress(SystemExit):
            exec(warm_up, {})
        sys.stdout.flush()
        gc.freeze()  # A fork that collected would copy every page.
        for line in requests:
            if (child := os.fork()) == 0:
                return json.loads(line)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=codes, flush=True)
    os._exit(0)


def _run(argv, cwd, env, folder):
    for number, name in enumerate(STREAMS):
        with open(Path(folder, name), "w" if number else "r") as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    signal.alarm(TIME_LIMIT)
    runpy.run_path(argv[0], run_name="__main__")


if __name__ == "__main__":
    _run(*_serve(sys.argv[1]))
