"""The audit rule applied to a commit that is being made, and to a branch."""

from collections.abc import Iterator

from goldentool.audit.notice import Notice, Remedy, exit_code
from goldentool.audit.release_lines import release_line
from goldentool.audit.rule import JUSTIFY, Guard, at_fault
from goldentool.audit.subfolders import departure, located, merging_once
from goldentool.core import layout
from goldentool.core.layout import Kind, Role, Subject, roles_of
from goldentool.git.snapshot import Tree
from goldentool.store.project import Project
from goldentool.store.subfolders import INDEX, all_suites, suites_touched
from goldentool.store.suite import Suite, main_branch


def _remedied(
    project: Project,
    found: list[Notice],
    now: Suite,
    remedy: Remedy,
    span: tuple[str | None, str] | None = None,
) -> list[Notice]:
    if not any(notice.fix == JUSTIFY for notice in found):
        return found
    from goldentool.audit.remedies import remedied  # A commit that is accepted does not pay for it.

    return remedied(project, found, now, remedy, span)


def check_work_tree(project: Project) -> list[Notice]:
    suite = project.work_tree()
    return _remedied(project, Guard(suite).whole_tree(), suite, Remedy())


def check_staged(
    project: Project, staged: list[str], whole_tree: bool, remedy: Remedy, tree: str | None = None
) -> list[Notice]:
    """`tree` is the index's, if it has been written already."""
    found, judged = [], []
    for suite, paths in suites_touched(project, staged, [INDEX, "HEAD"]) if staged else ():
        found += located(suite, _staged(suite, paths, whole_tree, remedy, tree))
    for suite in all_suites(project, [INDEX]) if whole_tree else ():
        judged += located(suite, check_work_tree(suite))
    known = {notice.message for notice in found}
    return found + [notice for notice in judged if notice.message not in known]


def _main_tips(project: Project) -> Iterator[str]:
    yield from project.repo.branch_tips(main_branch([project.head()])) or [
        project.repo.require_commit("HEAD")
    ]


def _staged(
    project: Project, staged: list[str], whole_tree: bool, remedy: Remedy, tree: str | None
) -> list[Notice]:
    if (gone := departure(project, INDEX, _main_tips(project))) is not None:
        return gone
    head, index = project.head(), project.at(tree) if tree else project.index()
    roles = roles_of(staged)
    published = _published(project, head, index, roles)
    found = Guard(index, head).change(staged, published)
    if exit_code(found):
        tips = project.repo.branch_tips(main_branch([head, index]))
        if others := [tip for tip in tips if tip != project.repo.commit("HEAD")]:
            settled = _as_on_main(project, others, index, roles)
            found = Guard(index, head, mains=list(map(project.at, others))).change(staged, published, settled)
        found = _remedied(project, found, index, remedy)
    return found + (inherited(index, found) if roles and not whole_tree else [])


def _published(project: Project, head: Suite, index: Suite, roles: dict[str, Role]) -> list[Suite]:
    """Only a record that HEAD has can be rewritten, and most commits only add them."""
    records = head.snapshot.files(*(path for path, role in roles.items() if role.kind in layout.PERMANENT))
    if not records:
        return []
    requests = (path for path in records if path in roles and roles[path].kind is Kind.REQUEST)
    tags = [project.tag_name(roles[p].ruleset, number) for p in requests if (number := layout.version_of(p))]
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


def _between(project: Project, base: str | None, head: str, paths: list[str]) -> list[Notice]:
    """From one commit or tree to another. All that the base holds is taken as published."""
    if (gone := departure(project, head, filter(None, [base]))) is not None:
        return gone
    old = project.at(base)
    return Guard(project.at(head), old).change(paths, [old])


def _change(project: Project, base: str | None, head: str, paths: list[str], remedy: Remedy) -> list[Notice]:
    return _remedied(project, _between(project, base, head, paths), project.at(head), remedy, (base, head))


def check_change(project: Project, base: str | None, head: str, remedy: Remedy) -> list[Notice]:
    """In every suite that it touches."""
    changed = project.repo.changed_paths(base or project.repo.empty_tree, head)
    touched = suites_touched(project, changed, [head, base or head])
    return [n for suite, paths in touched for n in located(suite, _change(suite, base, head, paths, remedy))]


def check_branch(project: Project, base: str, head: str = "HEAD") -> list[Notice]:
    """The base's tip against the result of merging into it: the base may have frozen a version since."""
    base_commit, head_commit = project.repo.require_commit(base), project.repo.require_commit(head)
    merged, conflicts = project.repo.merged_tree(base_commit, head_commit)
    if conflicts and (line := release_line(project.at(head_commit), project.at(base_commit), conflicts)):
        fork = project.repo.merge_base(base_commit, head_commit)
        note = Notice("note", f"{line} is a release line, so it was judged from where it left {base}")
        paths = project.repo.changed_paths(fork, head_commit)
        return [*_change(project, fork, head_commit, paths, Remedy(fork)), note]
    if ours := [path for path in conflicts if layout.classify(path)]:
        fix = f"git merge {base}, resolve the conflicts, and then: {JUSTIFY}"
        return [Notice("unable", f"{path} conflicts with {base}", fix, path=path) for path in ours]
    found = _between(project, base_commit, merged, project.repo.changed_paths(base_commit, merged))
    if subjects := set(filter(None, map(at_fault, found))):
        # An entry for a subject that the base has changed too would disagree with the base's.
        subjects &= layout.subjects_of(project.repo.changed_paths(head_commit, merged))
    remedy = Remedy(base, merges_first=bool(subjects))
    found = _remedied(project, found, project.at(merged), remedy, (base_commit, head_commit))
    is_ahead = merged == head_commit != base_commit
    if not is_ahead and project.repo.is_ancestor(head_commit, base_commit):
        found.append(Notice("note", f"{base} has all of {head} already, so there is no change to judge"))
    return found + inherited(project.at(merged), found)


def check_branches(project: Project, base: str, head: str) -> list[Notice]:
    """The same, in every suite."""
    suites = all_suites(project, list(map(project.repo.require_commit, (base, head))))
    return merging_once([n for suite in suites for n in located(suite, check_branch(suite, base, head))])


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
