"""What is costly to make is made once in a session."""

import fcntl
import os
import shutil


def made_once(tmp_path_factory, name, make):
    """The folder that `make(folder)` has filled, for all of xdist's workers. Tests do not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder, finished = shared / name, shared / f"{name}.finished"
    with open(shared / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            finished.touch()
    return folder


class SetUps:
    def __init__(self, tmp_path_factory):
        self._factory, self._results = tmp_path_factory, {}

    def set_up(self, checkout, name, steps):
        """Call `steps`, or copy what they made of an equal checkout. They may change only its folder."""
        key = name, repr(checkout.files()), checkout.read(".git/config")
        if key in self._results:
            shutil.rmtree(checkout.root)
            shutil.copytree(self._results[key], checkout.root)
            checkout.git("update-index", "-q", "--refresh")
        else:
            steps()
            self._results[key] = shutil.copytree(checkout.root, self._factory.mktemp(name) / "repo")
        return checkout
