"""`verify`: the audit rule and the tags, for the whole tree or for a branch."""

from goldentool.audit.commits import check_branch, check_work_tree
from goldentool.audit.notice import Notice
from goldentool.audit.subfolders import located, merging_once
from goldentool.audit.tags.states import tag_notices
from goldentool.audit.tags.trust import trusted, trusted_for_branch
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.store.project import Project
from goldentool.store.subfolders import INDEX, all_suites


def verify_project(project: Project, base: str | None, signer_files: list[bytes]) -> list[Notice]:
    """From the top, every suite of the repository."""
    revisions = [INDEX] if base is None else list(map(project.repo.require_commit, (base, "HEAD")))
    suites = all_suites(project, revisions)
    notices = [notice for suite in suites for notice in located(suite, _verify(suite, base, signer_files))]
    if base is None:
        notices.append(Notice("note", "history was not checked; for that, name a base: verify --base REV"))
    return merging_once(notices)


def _verify(project: Project, base: str | None, signer_files: list[bytes]) -> list[Notice]:
    if base is None:
        suite = project.work_tree()
        suite.require_config()
        notices = check_work_tree(project)
        suites, trust = [suite], trusted(project)
    else:
        notices = check_branch(project, base)
        suites = [project.head(), project.at(project.repo.require_commit(base))]
        if not any(suite.has(layout.CONFIG) for suite in suites):
            raise GoldenError(f"neither HEAD nor {base} has {layout.CONFIG}, so there is nothing to verify")
        if project.repo.changed_paths("HEAD", None, "--cached", places=[layout.ROOT]):
            notices.append(Notice("note", "only commits were judged, and not what is staged"))
        trust = trusted_for_branch(project, *suites)
    trust = trust.replaced_by(signer_files) if signer_files else trust
    return notices + tag_notices(project, suites, trust, base and project.repo.commit(base))
