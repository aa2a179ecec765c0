"""Finding a repository's suites. Seen from one in a subfolder, there is only that one."""

import posixpath
from collections.abc import Iterable, Sequence

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.git.repo import split_paths
from goldentool.store.project import Project, is_suite_folder, marks_a_suite
from goldentool.store.suite import Suite

INDEX = ""  # as a revision: git reads `:PATH` from the index
_CONFIGS = f"*/{layout.CONFIG}"


def is_suite_at(project: Project, prefix: str, revision: str) -> bool:
    if not is_suite_folder(prefix) or "\n" in prefix:
        return False
    return marks_a_suite(project.objects.read(f"{revision}:{prefix}{layout.CONFIG}", prefix + layout.CONFIG))


def suites_below(project: Project, revisions: Sequence[str]) -> list[Project]:
    """The suites in subfolders that any of these commits or trees has."""
    if project.prefix:
        return []
    repo, prefixes = project.repo, set()
    for revision in dict.fromkeys(revisions):
        listing = ("diff-tree", "-r", "--name-only", repo.empty_tree, revision) if revision else ("ls-files",)
        paths = split_paths(
            repo.run("--no-literal-pathspecs", listing[0], "-z", *listing[1:], "--", _CONFIGS)
        )
        found = (path.removesuffix(layout.CONFIG) for path in paths)
        prefixes |= {prefix for prefix in found if is_suite_at(project, prefix, revision)}
    return [project.within(prefix) for prefix in sorted(prefixes)]


def all_suites(project: Project, revisions: Sequence[str]) -> list[Project]:
    """The project's own comes first, unless the repository has suites only below it."""
    below = suites_below(project, revisions)
    sides = (project.at(revision) if revision else project.work_tree() for revision in revisions)
    return [project, *below] if not below or any(side.has(layout.CONFIG) for side in sides) else below


def suites_touched(
    project: Project, paths: Iterable[str], revisions: Sequence[str]
) -> list[tuple[Project, list[str]]]:
    """Each suite with its part of a change. One to the top's golden/ alone costs no question to git."""
    paths, folders = list(paths), set()
    for path in () if project.prefix else paths:
        folder = path
        while (folder := posixpath.dirname(folder)) and f"{folder}/" not in folders:
            folders.add(f"{folder}/")
    below = [project.within(f) for f in sorted(folders) if any(is_suite_at(project, f, r) for r in revisions)]
    return [(project, paths), *((suite, suite.repo.inner(paths)) for suite in below)]


def folders_below(project: Project) -> str:
    return ", ".join(suite.prefix[:-1] for suite in suites_below(project, [INDEX]))


def other_folders(project: Project) -> list[str]:
    """Where the repository's other suites are, from its top."""
    suites = all_suites(project.within(""), [INDEX])
    return [suite.prefix[:-1] or "." for suite in suites if suite.prefix != project.prefix]


def require_own_suite(project: Project, suite: Suite) -> None:
    """At the top of a repository whose suites are all below it, there is none for a command to mean."""
    if not suite.has(layout.CONFIG) and (folders := folders_below(project)):
        advice = "go to one, or make one here with: goldentool init --here"
        raise GoldenError(f"there is no {layout.CONFIG} here, but there are suites in {folders}; {advice}")
