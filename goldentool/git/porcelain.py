"""Staging, tags, configuration and remotes, through GitPython. It is slow to import: hooks stay off it."""

import os
import tempfile
import time
from collections.abc import Iterable

from goldentool.core.errors import GoldenError
from goldentool.git.log import log_command
from goldentool.git.repo import Repo


def git(repo: Repo, *args: str, paths: Iterable[str] = ()) -> str:
    """Run a command that changes something. `paths` go to its standard input, ended by NULs."""
    from git import Git

    with tempfile.TemporaryFile() as listing:
        listing.write(b"".join(os.fsencode(path) + b"\0" for path in paths))
        listing.seek(0)
        started = time.perf_counter()
        status, output, errors = Git(repo.root).execute(
            ["git", *args], istream=listing, with_extended_output=True, with_exceptions=False
        )
    log_command(args, started, status)
    if status:
        raise GoldenError(
            f"git {next(a for a in args if a[0] != '-' and '=' not in a)} failed: {errors.strip()}"
        )
    return str(output)


def stage(repo: Repo, paths: list[str]) -> None:
    """Make the index hold these paths as the work tree has them, all or none."""
    # Past a few hundred files, one pack is written many times sooner than as many loose objects.
    bulk = ("-c", "core.bigFileThreshold=0") if len(paths) > 300 else ()
    for attempts_left in range(10, -1, -1):
        try:
            git(
                repo,
                *bulk,
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "-z",
                "--stdin",
                paths=sorted(paths),
            )
            return
        except GoldenError as error:
            # An editor's background `git status` holds the lock for a moment.
            if not attempts_left or "index.lock" not in str(error):
                raise
            time.sleep(0.1)


def author(repo: Repo) -> str:
    ident = repo.maybe("var", "GIT_AUTHOR_IDENT")
    if ident is None:
        raise GoldenError(
            "git does not know who you are, and an audit entry needs an author. Run:\n"
            '  git config user.name "Your Name" && git config user.email you@example.com'
        )
    return ident.rsplit(" ", 2)[0]
