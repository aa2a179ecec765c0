"""goldentool's command line inside the test's own process, which saves starting Python for each command.

git, and the hooks that git starts, are still real processes.
"""

import io
import json
import os
import signal
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

from goldentool.__main__ import main
from tests.checkout import Checkout, Done


def _stream(text=""):
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", write_through=True)


class InProcess(Checkout):
    @classmethod
    def of(cls, checkout):
        return cls(checkout.root, checkout.env)

    def __call__(self, *args, code=0, env=None, input="", cwd="."):
        argv = ["goldentool", *(json.dumps(a) if isinstance(a, dict | list) else str(a) for a in args)]
        out, err, handler = _stream(), _stream(), signal.getsignal(signal.SIGTERM)
        with (
            mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
            mock.patch.multiple("sys", argv=argv, stdin=_stream(input)),
            chdir(self.root / cwd),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as leaving:
                status = leaving.code
            finally:
                signal.signal(signal.SIGTERM, handler)
        texts = (stream.buffer.getvalue().decode() for stream in (out, err))
        done = Done(subprocess.CompletedProcess(argv, status, *texts))
        assert status != 3 and code in (None, status), f"{argv} exited with {status}:\n{done.text}"
        return done

    def refuses(self, *args, code=2, **options):
        """What a command says when it fails and leaves every file as it was."""
        before = self.files()
        done = self(*args, code=code, **options)
        assert self.files() == before
        return done.text

    def notices(self, *args, code=0):
        """What `verify` has to say, as "level: message"."""
        listed = self("verify", *args, "--format", "json", code=code).json["notices"]
        return "\n".join(f"{notice['level']}: {notice['message']}" for notice in listed)

    def clone(self, destination, *flags):
        return self.of(super().clone(destination, *flags))

    def bare(self, destination):
        return self.of(super().bare(destination))
