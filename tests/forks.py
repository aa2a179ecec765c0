"""A Python script run in a fork of an interpreter that has done its slow imports already.

The fork is a real process, with its own folder, environment and streams, and it runs its exit handlers.
"""

import atexit
import functools
import gc
import marshal
import os
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

READ_AT_START = "PYTHON", "LC_", "LANG", "TZ"
TIME_LIMIT = 600
# It hands its streams to the fork, and ends as that does. It imports only what is built into Python.
STAND_IN = """#!{python} -IS
import _socket, marshal, posix, sys
line = _socket.socket(_socket.AF_UNIX)
line.connect({address!r})
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
line.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
line.sendall(marshal.dumps(([{script!r}, *sys.argv[1:]], posix.getcwd(), posix.environ)))
code = int(line.recv(9))
posix.kill(posix.getpid(), -code) if code < 0 else posix._exit(code)
"""


def read_at_start(env):
    return {name: env[name] for name in sorted(env) if name.startswith(READ_AT_START)}


@functools.cache
def stand_in(warm_up, script, **env):
    """A program of the script's name, alone in a folder. The code `warm_up` runs once for all forks."""
    address = _parent(warm_up, **env)
    program = Path(tempfile.mkdtemp(dir=address.parent), Path(script).name)
    program.write_text(STAND_IN.format(python=sys.executable, address=str(address), script=str(script)))
    program.chmod(0o755)
    return program


@functools.cache
def _parent(warm_up, **env):
    address = Path(tempfile.mkdtemp(), "socket")
    atexit.register(shutil.rmtree, address.parent)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        argv = [sys.executable, "-P", __file__, warm_up, str(listener.fileno())]
        # Python notes at its start whether a stream can seek, and a test's are pipes.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env |= {"PATH": os.environ["PATH"]}
        process = subprocess.Popen(argv, env=env, pass_fds=[listener.fileno()], **pipes)
    atexit.register(process.communicate)
    return address


def _serve(warm_up, descriptor):
    """It returns only in a fork, with that fork's request. It ends when the tests close its input."""
    with suppress(SystemExit):
        exec(warm_up, {})
    sys.stdout.flush()
    gc.freeze()  # A fork that collected would copy every page.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(descriptor)) as listener:
        while select.select([listener, 0], [], [])[0] == [listener]:
            with listener.accept()[0] as line:
                # One fork waits for the other, since a command can start a hook, which comes here too.
                if os.fork() == 0:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    if child := os.fork():
                        line.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
                        os._exit(0)
                    return socket.recv_fds(line, 1, 3)[1], *marshal.load(line.makefile("rb"))
    os._exit(0)


def _run(streams, argv, cwd, env):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environb.clear()
    os.environb.update(env)
    sys.argv = argv
    signal.alarm(TIME_LIMIT)
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except SystemExit as leaving:
        if not isinstance(leaving.code, int):
            raise
        _leave(leaving.code)


def _leave(code):
    """As Python does, but for taking the modules apart, for which a fork would copy every page of them."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    _run(*_serve(*sys.argv[1:]))
