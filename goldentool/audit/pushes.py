"""The audit rule and the tags, for every ref of a push, on the client and on the server."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from goldentool.audit.commits import check_change
from goldentool.audit.notice import Notice, Remedy
from goldentool.audit.subfolders import located
from goldentool.audit.tags.tag_check import parse_tag_name, require_any_signer, require_content
from goldentool.audit.tags.trust import Trust
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.git.tags import read_tag
from goldentool.git.vault import Vault
from goldentool.store.project import Project, is_suite_folder
from goldentool.store.subfolders import INDEX, suites_below
from goldentool.store.suite import Suite, main_branch


class Update(NamedTuple):
    """None stands for a ref that does not exist."""

    ref: str
    old: str | None
    new: str | None


def _update(ref: str, old: str, new: str) -> Update:
    return Update(ref, old if old.strip("0") else None, new if new.strip("0") else None)


def _main_branch(project: Project, updates: list[Update], default: str, branches: str) -> str:
    """The server's side says, where it can. Its HEAD may name a branch that was never pushed."""
    names = [default, f"{branches}/main", f"{branches}/master"]
    names += [update.old for update in updates if update.old] + [u.new for u in updates if u.new] + ["HEAD"]
    commits = filter(None, map(project.repo.commit, names))
    return main_branch(suite for commit in commits for suite in _configured(project, commit))


def _configured(project: Project, commit: str) -> Iterator[Suite]:
    """A repository has one main branch. Only if the top has no suite to name it are the others looked for."""
    yield project.at(commit)
    yield from (below.at(commit) for below in suites_below(project, [commit]))


def before_receive(project: Project, lines: list[list[str]]) -> list[Notice]:
    updates = [_update(ref, old, new) for old, new, ref in lines]
    repo = project.repo
    branch = _main_branch(project, updates, "HEAD", "refs/heads")
    return _check(project, updates, branch, repo.commit(f"refs/heads/{branch}"), f"origin/{branch}")


def before_push(project: Project, remote: str, lines: list[list[str]]) -> list[Notice]:
    updates = [_update(ref, old, new) for *_, new, ref, old in lines]
    branch = _main_branch(project, updates, f"refs/remotes/{remote}/HEAD", f"refs/remotes/{remote}")
    name = f"{remote}/{branch}"
    main = next((u.old for u in updates if u.ref == f"refs/heads/{branch}" and u.old), None)
    if main and not project.repo.commit(main):
        return [Notice("unable", f"{name} has commits that this clone lacks", f"git fetch {remote}")]
    main = main or project.repo.commit(f"refs/remotes/{name}")
    if not main and not any(u.ref == f"refs/heads/{branch}" for u in updates):
        main, name = project.repo.commit(f"refs/heads/{branch}"), branch
    return _check(project, updates, branch, main, name) + _unpushed_anywhere(project)


def _check(
    project: Project, updates: list[Update], branch: str, main: str | None, main_name: str
) -> list[Notice]:
    """`main` is the main branch before the push."""
    notices = []
    new_main = next((update.new for update in updates if update.ref == f"refs/heads/{branch}"), main)
    remedy = Remedy(main_name if main else None)
    for update in updates:
        found: list[Notice] = []
        if update.ref.startswith(f"refs/tags/{layout.ROOT}/"):
            prefix = layout.prefix_of_tag(update.ref.removeprefix("refs/tags/"))
            suite = project.within(prefix if is_suite_folder(prefix) else "")
            found = _tag(suite, update, updates, main, new_main)
        elif update.ref == f"refs/heads/{branch}":
            found = check_change(project, update.old, update.new or project.repo.empty_tree, remedy)
        elif update.ref.startswith("refs/heads/") and update.new:
            # A branch answers for what it changed. What main did meanwhile is judged when they meet.
            fork = new_main and project.repo.maybe("merge-base", new_main, update.new)
            found = check_change(project, fork, update.new, remedy)
        notices += [notice._replace(message=f"{update.ref}: {notice.message}") for notice in found]
    return notices


def _tag(
    project: Project, update: Update, updates: list[Update], main: str | None, new_main: str | None
) -> list[Notice]:
    name = parse_tag_name(short := update.ref.removeprefix("refs/tags/"))
    if update.old == update.new or (name is None and not update.new):
        return []
    if name is None or not short.startswith(f"{project.tags}{name.ruleset}/"):
        return [Notice("rejected", "tags under golden/ are named golden/RULESET/vN")]
    if update.old or not update.new:
        back = f"goldentool version retire {name.ruleset}"
        fix = f"goldentool version new {name.ruleset}, or to roll back: {back}"
        return [Notice("rejected", "a version's tag is never moved or deleted", fix)]
    try:
        # The signers are those from before the push, unless this is the push that brings the first.
        trust = Trust.of(project.at(main))
        trust = Trust.of(project.at(new_main)) if trust.is_empty else trust
        tag, request = read_tag(project.objects, short, update.new), None
        if name.purpose != "retired":
            tracked = project.at(new_main).request(name.ruleset, name.version)
            request = require_content(project, tag, name, tracked)
        # A tag whose key was revoked can still go to a new server, together with its countersignature.
        peer = name._replace(purpose=name.purpose or "countersigned")
        folder = f"{project.tags}{name.ruleset}/"
        pushed = {u.ref.removeprefix("refs/tags/"): u.new for u in updates if u.new}
        peers = [
            read_tag(project.objects, n, oid)
            for n, oid in pushed.items()
            if n.startswith(folder) and parse_tag_name(n) == peer
        ]
        require_any_signer(project, tag, peers, request, trust)
    except GoldenError as error:
        return [Notice("rejected", f"the tag does not hold: {error}")]
    return []


def _unpushed_anywhere(project: Project) -> list[Notice]:
    has_others = any(name.startswith("goldentool@") for name in os.listdir(project.common_dir))
    suites = [project, *(suites_below(project, [INDEX]) if has_others else ())]
    return [notice for suite in suites for notice in located(suite, unpushed_notice(suite))]


def unpushed_notice(project: Project) -> list[Notice]:
    if refs := Vault(project.state).unpushed():
        what = f"the vault has content or erasures that were not pushed ({len(refs)})"
        return [Notice("warning", f"{what}; other clones lack them", "goldentool vault push")]
    return []
