"""Sharing the vault through a git remote. Erasures travel first, in both directions."""

import os
from typing import NamedTuple

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.git.vault import TOMBSTONE, Vault, erased_in, runs_of
from goldentool.history.erasure import destroy
from goldentool.store import transaction
from goldentool.store.content import recorded_erasures
from goldentool.store.project import Project


class Synced(NamedTuple):
    content: int
    erasures: int


def _url(project: Project, remote: str | None) -> str:
    remote = remote or os.environ.get("GOLDENTOOL_VAULT_REMOTE") or project.work_tree().config.vault.remote
    if not remote:
        advice = f"name one, or set `vault: {{remote: URL}}` in {layout.CONFIG}"
        raise GoldenError(f"the vault has no remote; {advice}")
    named = project.repo.maybe("remote", "get-url", "--", remote)
    url = named or os.path.expanduser(remote)
    return url if ":" in url.partition("/")[0] else os.path.join(project.top if named else project.root, url)


def _apply_erasures(project: Project, url: str) -> tuple[Vault, dict[str, str], set[str], int]:
    vault = Vault(project.state)
    remote, applied = vault.remote_refs(url), erased_in(vault.refs)
    erased = applied | erased_in(remote) | recorded_erasures(project)
    # Erasures that were applied are applied again: one may have been cut short before its prune.
    if erased:
        destroy(project, erased)
    return Vault(project.state), remote, erased, len(erased - applied)


def _tell_remote(vault: Vault, url: str, remote: dict[str, str], erased: set[str]) -> int:
    fresh = sorted(erased - erased_in(remote))
    derived = [ref for ref in remote if ref.startswith("refs/derived/") and erased & set(runs_of(ref))]
    vault.push(url, [f"+refs/runs/{run}:refs/runs/{run}" for run in fresh] + [f":{ref}" for ref in derived])
    return len(fresh)


def pull(project: Project, remote_name: str | None) -> Synced:
    """It needs only read access, so it tells the remote nothing."""
    url = _url(project, remote_name)
    with transaction.locked(project.state):
        vault, remote, erased, applied = _apply_erasures(project, url)
        wanted = [ref for ref in remote if ref not in vault.refs and erased.isdisjoint(runs_of(ref))]
        vault.fetch(url, wanted)
        vault.note_synced(remote)
    return Synced(len(wanted), applied)


def push(project: Project, remote_name: str | None) -> Synced:
    url = _url(project, remote_name)
    with transaction.locked(project.state):
        vault, remote, erased, _ = _apply_erasures(project, url)
        told = _tell_remote(vault, url, remote, erased)
        new = [ref for ref, oid in vault.refs.items() if ref not in remote and oid != TOMBSTONE]
        vault.push(url, [f"{ref}:{ref}" for ref in new])
        # Someone may have erased a run while this pushed what derives from it.
        remote = vault.remote_refs(url)
        if late := erased_in(remote) - erased:
            destroy(project, late)
            _tell_remote(Vault(project.state), url, remote, late)
        vault.note_synced(remote)
    return Synced(len(new), told)
