"""What is costly to make is made once for a whole session, however many xdist workers it has."""

import fcntl
import os
import shutil


def made_once(tmp_path_factory, name, make):
    """The folder that `make(folder)` has filled. Tests copy from it, and never write in it."""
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
