"""Setting up golden/, the attributes, the hooks and CI."""

from contextlib import nullcontext, suppress

from goldentool.audit.editor import Editor, Written, editing, top_subject
from goldentool.core import layout
from goldentool.core.config import FORMAT, Config
from goldentool.core.errors import GoldenError
from goldentool.project.ci import Ci, write_workflow
from goldentool.project.codeowners import write_owners
from goldentool.project.diff_driver import install_diff_driver, remove_diff_driver
from goldentool.project.hooks.installing import configure_hooks, install_hooks
from goldentool.project.hosts import HOSTS
from goldentool.project.lines import with_lines
from goldentool.store.project import Project, is_suite_folder
from goldentool.store.subfolders import INDEX, suites_below
from goldentool.store.yaml.writing import dump, flow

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
    here: bool = False,
) -> Written:
    """Safe to repeat: what is there is kept, and so is the diff driver where it is None."""
    if here and not is_suite_folder(prefix := project.prefix_of(".")):
        raise GoldenError(f"a suite cannot be inside a folder named {layout.ROOT}")
    project, top = project.within(prefix) if here else project, project.within("")
    # In a fresh clone of a repository whose suites are all in subfolders, the top is not to get one.
    below = [] if here or project.work_tree().has(layout.CONFIG) else suites_below(project, [INDEX])
    with editing(project, rationale or "Set up goldentool.") as editor:
        if not below:
            _start_suite(editor, main_branch)
        with editing(top, None) if project.prefix else nullcontext(editor) as shared:
            shared.written = editor.written
            configure_hooks(shared)
            configs = {} if below else {project.prefix: editor.pending().config}
            _write_gates(shared, configs, ci, owners, is_new=bool(project.prefix and editor.written.entries))
    if diff_driver:
        for suite in below or [project]:
            install_diff_driver(suite)
        editor.written.notes.append(
            "`git diff` shows fixtures by structure in this clone; for a patch, add --no-ext-diff."
        )
    elif diff_driver is not None:
        remove_diff_driver(project)
    if hooks:
        install_hooks(top, editor.written)
    return editor.written


def _start_suite(editor: Editor, main_branch: str | None) -> None:
    config, project = top_subject(layout.CONFIG), editor.project
    marks = {"subfolder": True} if project.prefix else {}
    if not editor.suite.has(config.path):
        text = _CONFIG.format(format=FORMAT, branch=flow(main_branch or _guess_main(project)))
        editor.change(config, {config.path: text.encode() + (dump(marks) if marks else b"")})
    else:
        wanted = marks | ({"main_branch": main_branch} if main_branch else {})
        if any(getattr(editor.suite.config, key) != value for key, value in wanted.items()):
            editor.put_file(config, editor.suite.value(config.path) | wanted)
    if attributes := with_lines(editor.suite.snapshot.read(".gitattributes"), _ATTRIBUTES):
        editor.write(".gitattributes", attributes)


def _write_gates(
    editor: Editor, own: dict[str, Config], ci: Ci | None, owners: str | None, is_new: bool
) -> None:
    """The files at the top that cover every suite. A workflow names them, so a new one renews it."""
    present = [Ci(name) for name, host in HOSTS.items() if is_new and editor.suite.has(host.workflow)]
    workflows = {workflow.host: workflow for workflow in (*present, *filter(None, [ci]))}
    configs = dict(own)
    for suite in [editor.project, *suites_below(editor.project, [INDEX])] if workflows or owners else ():
        if suite.prefix not in configs and (files := suite.work_tree()).has(layout.CONFIG):
            configs[suite.prefix] = files.config
    for workflow in workflows.values():
        write_workflow(editor, workflow, dict(sorted(configs.items())))
    if owners is not None:
        write_owners(editor, owners, ci.host if ci else None, sorted(own or configs))


def _guess_main(project: Project) -> str:
    top = project.within("")
    for other in [top, *suites_below(top, [INDEX])] if project.prefix else ():
        with suppress(GoldenError):
            return other.work_tree().config.main_branch
    repo = project.repo
    if remote := repo.maybe("symbolic-ref", "-q", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    existing = next((name for name in ("main", "master", "trunk") if repo.branch_tips(name)), None)
    return existing or repo.maybe("symbolic-ref", "-q", "--short", "HEAD") or "main"
