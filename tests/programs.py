"""Programs that only some tests need. One counts as present only if it runs."""

import os
import shutil
import subprocess
import tempfile

import pytest


def find_program(*names):
    """The path of the first of these that starts. A name may be a path, or None."""
    return next((path for name in names if name and (path := shutil.which(name)) and _starts(path)), None)


def need_program(*names):
    """The same, or the test is skipped."""
    __tracebackhide__ = True
    return find_program(*names) or pytest.skip(f"no {' or '.join(filter(None, names))} that runs")


def _starts(path):
    # A version manager's shim may start only in some folder or with some variable, and tests have neither.
    with tempfile.TemporaryDirectory() as folder:
        env = {"PATH": os.environ["PATH"], "HOME": folder}
        try:
            subprocess.run(
                [path, "--version"],
                cwd=folder,
                env=env,
                input=b"",
                capture_output=True,
                timeout=60,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return False
    return True
