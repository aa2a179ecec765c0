"""A bare repository that stands for a team's server."""

import shutil

from tests.checkout import SOURCE


def install_hook(hooks_folder, name, source=None):
    hooks_folder.mkdir(exist_ok=True)
    shutil.copyfile(SOURCE / "hooks" / (source or name), hooks_folder / name)
    (hooks_folder / name).chmod(0o755)


def serve(checkout, folder, guarded=True):
    """The checkout's origin, with its main branch pushed."""
    server = checkout.bare(folder)
    checkout.git("remote", "add", "origin", folder)
    checkout.git("push", "-q", "-u", "origin", "main")
    if guarded:
        install_hook(folder / "hooks", "pre-receive")
    return server
