"""One diff for all the suites of a repository."""

import re
from contextlib import suppress

from msgspec.structs import replace

from goldentool.core import layout
from goldentool.diff.changes import Diff, SubjectChange
from goldentool.diff.sides import NoSuite, is_version
from goldentool.diff.survey import compare
from goldentool.store.project import Project
from goldentool.store.subfolders import INDEX, suites_below


def compare_all(project: Project, names: list[str], only: list[str], staged: bool, direct: bool) -> Diff:
    """A selector or a version belongs to one suite: the one that the user stands in."""
    below, diffs = [], []
    if not only and not any(map(is_version, names)):
        ends = (end or "HEAD" for name in names or [""] for end in re.split(r"\.{2,3}", name))
        below = suites_below(project, [INDEX, *filter(None, map(project.repo.commit, ends))])
    for suite in [project, *below] if below else ():
        with suppress(NoSuite):
            found = compare(suite, names, only, staged, direct)
            diffs.append(replace(found, changes=[_located(suite.prefix, change) for change in found.changes]))
    if not diffs:
        return compare(project, names, only, staged, direct)
    return replace(diffs[0], changes=[change for found in diffs for change in found.changes])


def _located(prefix: str, change: SubjectChange) -> SubjectChange:
    def named(subject: str) -> str:
        is_path = subject == change.file or subject.startswith(layout.ROOT + "/")
        return prefix + subject if is_path or not prefix else f"{prefix[:-1]}:{subject}"

    return replace(
        change,
        subject=named(change.subject),
        file=prefix + change.file,
        renamed_from=change.renamed_from and named(change.renamed_from),
        problem=change.problem and named(change.problem),
    )
