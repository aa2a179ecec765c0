"""The audit rule applied to a commit that is being made, and to a branch."""

from contextlib import suppress

from goldentool.audit.notice import Notice, exit_code
from goldentool.audit.release_lines import release_line
from goldentool.audit.rule import JUSTIFY, Guard
from goldentool.core import layout
from goldentool.core.errors import BadFile
from goldentool.core.layout import Kind, Role, Subject, roles_of
from goldentool.git.snapshot import Tree
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch


def justify_since(base: str) -> str:
    return JUSTIFY.replace(" -m", f" --base {base} -m")


def check_staged(project: Project, staged: list[str], whole_tree: bool) -> list[Notice]:
    notices = Guard(project.work_tree()).whole_tree() if whole_tree else []
    if not staged:
        return notices
    head, index = project.head(), project.index()
    roles = roles_of(staged)
    published = _published(project, head, index, roles)
    found = Guard(index, head).change(staged, published)
    if exit_code(found):
        tips = project.repo.branch_tips(main_branch([head, index]))
        if others := [tip for tip in tips if tip != project.repo.commit("HEAD")]:
            settled = _as_on_main(project, others, index, roles)
            found = Guard(index, head, mains=list(map(project.at, others))).change(staged, published, settled)
        found += _entries_left_out(project, index, found)
    known = {notice.message for notice in found}
    found += [notice for notice in notices if notice.message not in known]
    return found + (inherited(index, found) if roles and not whole_tree else [])


def _published(project: Project, head: Suite, index: Suite, roles: dict[str, Role]) -> list[Suite]:
    """Only a record that HEAD has can be rewritten, and most commits only add them."""
    records = head.snapshot.files(*(path for path, role in roles.items() if role.kind in layout.PERMANENT))
    if not records:
        return []
    requests = (path for path in records if path in roles and roles[path].kind is Kind.REQUEST)
    tags = [layout.tag_name(roles[p].ruleset, number) for p in requests if (number := layout.version_of(p))]
    tagged = [project.at(commit) for tag in tags if (commit := project.repo.commit(f"refs/tags/{tag}"))]
    tips = [project.at(tip) for tip in project.repo.branch_tips(main_branch([head, index]))]
    return (tips or [head]) + tagged


def _as_on_main(project: Project, tips: list[str], index: Suite, roles: dict[str, Role]) -> set[Subject]:
    """Merging the main branch in, or going back to what it has, is no change of this branch's."""
    assert isinstance(index.snapshot, Tree)
    subjects = {role.subject for role in roles.values() if role.subject}
    settled: set[Subject] = set()
    for tip in tips:
        settled |= subjects - layout.subjects_of(project.repo.changed_paths(tip, index.snapshot.name))
    return settled


def _entries_left_out(project: Project, index: Suite, found: list[Notice]) -> list[Notice]:
    """`git commit PATH` leaves out a staged entry, and then no new rationale would help."""
    roles = (layout.classify(n.path) for n in found if n.level == "rejected" and n.fix and n.path)
    folders = {role.subject.audit for role in roles if role and role.subject and role.kind in layout.CONTENT}
    with suppress(BadFile):
        written = set(project.work_tree().snapshot.files(*folders))
        if left_out := written.difference(index.snapshot.files(*folders)):
            fix = f"git add {layout.ROOT}, and commit without naming paths"
            return [Notice("note", f"the audit entry {min(left_out)} is not part of this commit", fix)]
    return []


def check_change(project: Project, base: str | None, head: str, justify: str) -> list[Notice]:
    """From one commit or tree to another. All that the base holds is taken as published."""
    old, new = project.at(base), project.at(head)
    paths = project.repo.changed_paths(base or project.repo.empty_tree(), head)
    return Guard(new, old, justify).change(paths, [old])


def check_branch(project: Project, base: str, head: str = "HEAD") -> list[Notice]:
    """The base's tip against the result of merging into it: the base may have frozen a version since."""
    base_commit, head_commit = project.repo.require_commit(base), project.repo.require_commit(head)
    merged, conflicts = project.repo.merged_tree(base_commit, head_commit)
    if conflicts and (line := release_line(project.at(head_commit), project.at(base_commit), conflicts)):
        fork = project.repo.merge_base(base_commit, head_commit)
        note = Notice("note", f"{line} is a release line, so it was judged from where it left {base}")
        return [*check_change(project, fork, head_commit, justify_since(fork)), note]
    if ours := [path for path in conflicts if layout.classify(path)]:
        fix = f"git merge {base}, resolve the conflicts, and then: {JUSTIFY}"
        return [Notice("unable", f"{path} conflicts with {base}", fix, path=path) for path in ours]
    found = check_change(project, base_commit, merged, justify_since(base))
    if project.repo.is_ancestor(head_commit, base_commit):
        found.append(Notice("note", f"{base} has all of {head} already, so there is no change to judge"))
    elif merged != head_commit:
        first = f"git merge {base} && "
        found = [n._replace(fix=first + n.fix) if n.fix and "disagree" in n.message else n for n in found]
    return found + inherited(project.at(merged), found)


def inherited(suite: Suite, found: list[Notice]) -> list[Notice]:
    """Faults in what the change does not touch. They warn, and are looked for while that is cheap."""
    assert isinstance(suite.snapshot, Tree)
    if not suite.snapshot.is_small:
        return []
    known = {n.path for n in found if n.level == "rejected"} | {n.message for n in found}
    return [
        notice._replace(level="warning", message=f"{notice.message} (before this change)")
        for notice in Guard(suite).whole_tree()
        if notice.level == "rejected" and not {notice.path, notice.message} & known
    ]
