"""Setting up golden/, the attributes, the hooks and CI."""

from goldentool.audit.editor import Written, editing, top_subject
from goldentool.core import layout
from goldentool.core.config import FORMAT
from goldentool.project.ci import Ci, write_workflow
from goldentool.project.codeowners import write_owners
from goldentool.project.diff_driver import install_diff_driver, remove_diff_driver
from goldentool.project.hooks.installing import configure_hooks, install_hooks
from goldentool.project.lines import with_lines
from goldentool.store.project import Project
from goldentool.store.yaml.writing import flow

POLICY = (
    "Fixtures stay in git for good, so keep them synthetic: no real personal, bank or financial data. "
    "The hook looks for some kinds, and a clean scan proves nothing."
)
_CONFIG = """\
# Settings for all rulesets. Fixtures hold synthetic data only: git keeps them for good.
format: {format}
main_branch: {branch}
"""
_ATTRIBUTES = (
    "# goldentool hashes these as bytes, so git must not change their line endings.",
    f"{layout.ROOT}/** -text",
    f"{layout.RULESETS}/**/*.yaml !text",
    f"{layout.RULESETS}/*/documents/** -text",
    "# A pull request folds recordings, and never rationales.",
    f"{layout.RULESETS}/*/recordings/** linguist-generated=true gitlab-generated",
)


def initialise(
    project: Project,
    main_branch: str | None,
    hooks: bool,
    rationale: str | None,
    ci: Ci | None = None,
    owners: str | None = None,
    diff_driver: bool | None = None,
) -> Written:
    """Safe to repeat: what is there is kept, and so is the diff driver where it is None."""
    with editing(project, rationale or "Set up goldentool.") as editor:
        config = top_subject(layout.CONFIG)
        if not editor.suite.has(config.path):
            text = _CONFIG.format(format=FORMAT, branch=flow(main_branch or _guess_main(project)))
            editor.change(config, {config.path: text.encode()})
        elif main_branch and main_branch != editor.suite.config.main_branch:
            editor.put_file(config, editor.suite.value(config.path) | {"main_branch": main_branch})
        if attributes := with_lines(editor.suite.snapshot.read(".gitattributes"), _ATTRIBUTES):
            editor.write(".gitattributes", attributes)
        configure_hooks(editor)
        if ci:
            write_workflow(editor, ci)
        if owners is not None:
            write_owners(editor, owners, ci.host if ci else None)
    if diff_driver:
        install_diff_driver(project)
        editor.written.notes.append(
            "`git diff` shows fixtures by structure in this clone; for a patch, add --no-ext-diff."
        )
    elif diff_driver is not None:
        remove_diff_driver(project)
    if hooks:
        install_hooks(project, editor.written)
    return editor.written


def _guess_main(project: Project) -> str:
    repo = project.repo
    if remote := repo.maybe("symbolic-ref", "-q", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    existing = next((name for name in ("main", "master", "trunk") if repo.branch_tips(name)), None)
    return existing or repo.maybe("symbolic-ref", "-q", "--short", "HEAD") or "main"
