"""The audit rule and the tags, for every ref of a push, on the client and on the server."""

from typing import NamedTuple

from goldentool.git.tags import read_tag
from goldentool.model import layout
from goldentool.model.errors import GoldenError
from goldentool.store.project import Project
from goldentool.workflows.guard.commits import check_change, justify_since, main_branch
from goldentool.workflows.guard.notice import Notice
from goldentool.workflows.guard.rule import JUSTIFY
from goldentool.workflows.versions.tag_check import parse_tag_name, require_content, require_signer
from goldentool.workflows.versions.trust import Trust


class Update(NamedTuple):
    """None stands for a ref that does not exist."""

    ref: str
    old: str | None
    new: str | None


def _update(ref: str, old: str, new: str) -> Update:
    return Update(ref, old if old.strip("0") else None, new if new.strip("0") else None)


def before_receive(project: Project, lines: list[list[str]]) -> list[Notice]:
    updates = [_update(ref, old, new) for old, new, ref in lines]
    repo = project.repo
    # A server's HEAD may name a branch that was never pushed, so the usual names are asked too.
    known = [repo.commit(name) for name in ("HEAD", "refs/heads/main", "refs/heads/master")]
    known += [commit for update in updates for commit in (update.old, update.new) if commit]
    branch = main_branch(*(project.at(commit) for commit in known if commit))
    return _check(project, updates, branch, repo.commit(f"refs/heads/{branch}"), f"origin/{branch}")


def before_push(project: Project, remote: str, lines: list[list[str]]) -> list[Notice]:
    from goldentool.workflows.status import unpushed_notice

    updates = [_update(ref, old, new) for *_, new, ref, old in lines]
    branch = main_branch(project.head())
    name = f"{remote}/{branch}"
    main = next((u.old for u in updates if u.ref == f"refs/heads/{branch}" and u.old), None)
    if main and not project.repo.commit(main):
        return [Notice("unable", f"{name} has commits that this clone lacks", f"git fetch {remote}")]
    if not (main := main or project.repo.commit(f"refs/remotes/{name}")) and not any(
        u.ref == f"refs/heads/{branch}" for u in updates
    ):
        main, name = project.repo.commit(f"refs/heads/{branch}"), branch
    return _check(project, updates, branch, main, name) + unpushed_notice(project)


def _check(
    project: Project, updates: list[Update], branch: str, main: str | None, main_name: str
) -> list[Notice]:
    """`main` is the main branch before the push."""
    notices = []
    new_main = next((update.new for update in updates if update.ref == f"refs/heads/{branch}"), main)
    justify = justify_since(main_name) if main else JUSTIFY
    for update in updates:
        found: list[Notice] = []
        if update.ref.startswith(f"refs/tags/{layout.ROOT}/"):
            found = _tag(project, update, main, new_main)
        elif update.ref == f"refs/heads/{branch}":
            found = check_change(project, update.old, update.new or project.repo.empty_tree(), justify)
        elif update.ref.startswith("refs/heads/") and update.new:
            # A branch answers for what it changed. What main did meanwhile is judged when they meet.
            fork = new_main and project.repo.maybe("merge-base", new_main, update.new)
            found = check_change(project, fork, update.new, justify)
        notices += [notice._replace(message=f"{update.ref}: {notice.message}") for notice in found]
    return notices


def _tag(project: Project, update: Update, main: str | None, new_main: str | None) -> list[Notice]:
    name = parse_tag_name(short := update.ref.removeprefix("refs/tags/"))
    if name is None:
        return [Notice("rejected", "tags under golden/ are named golden/RULESET/vN")] if update.new else []
    if update.old or not update.new:
        fix = f"goldentool version new {name.ruleset}, or to roll back: goldentool version retire {name.ruleset}"
        return (
            [Notice("rejected", "a version's tag is never moved or deleted", fix)]
            if update.old != update.new
            else []
        )
    try:
        # The signers are those from before the push, unless this is the push that brings the first.
        trust = Trust.of(project.at(main))
        trust = Trust.of(project.at(new_main)) if trust.is_empty else trust
        tag = read_tag(project.objects, short, update.new)
        request = None
        if name.purpose != "retired":
            request = require_content(
                project, tag, name, project.at(new_main).request(name.ruleset, name.version)
            )
        require_signer(project, tag, request, trust)
    except GoldenError as error:
        return [Notice("rejected", f"the tag does not hold: {error}")]
    return []
