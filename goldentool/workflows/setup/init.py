"""Setting up golden/, the attributes and the hooks."""

from goldentool.model import layout
from goldentool.model.config import FORMAT
from goldentool.store.project import Project
from goldentool.store.yaml.writing import flow
from goldentool.workflows.editor import Editor, Written, editing, top_subject
from goldentool.workflows.setup.hooks import configure_pre_commit, install_hooks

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


def initialise(project: Project, main_branch: str | None, hooks: bool, rationale: str | None) -> Written:
    """Safe to repeat: what is there is kept."""
    with editing(project, rationale or "Set up goldentool.") as editor:
        if editor.suite.snapshot.read(layout.CONFIG) is None:
            text = _CONFIG.format(format=FORMAT, branch=flow(main_branch or _guess_main(project)))
            editor.change(top_subject(layout.CONFIG), {layout.CONFIG: text.encode()})
        elif main_branch and main_branch != editor.suite.config.main_branch:
            editor.put_file(
                top_subject(layout.CONFIG), editor.suite.value(layout.CONFIG) | {"main_branch": main_branch}
            )
        append_lines(editor, ".gitattributes", _ATTRIBUTES)
        configure_pre_commit(editor)
    if hooks:
        install_hooks(project, editor.written)
    return editor.written


def append_lines(editor: Editor, path: str, lines: tuple[str, ...]) -> None:
    """Add the lines that a file lacks."""
    old = editor.pending().snapshot.read(path) or b""
    present = set(old.decode(errors="replace").splitlines())
    if any(line not in present for line in lines if not line.startswith("#")):
        new = "".join(line + "\n" for line in lines if line not in present)
        editor.write(path, old + (b"" if old.endswith(b"\n") or not old else b"\n") + new.encode())


def _guess_main(project: Project) -> str:
    repo = project.repo
    if remote := repo.maybe("symbolic-ref", "-q", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    existing = next((name for name in ("main", "master", "trunk") if repo.branch_tips(name)), None)
    return existing or repo.maybe("symbolic-ref", "-q", "--short", "HEAD") or "main"
