"""Writing the CI workflow. Its first line holds a digest of the rest, which tells whether it was edited."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from goldentool.audit.editor import Editor
from goldentool.core import digest
from goldentool.core.config import Config
from goldentool.core.errors import GoldenError
from goldentool.core.values import Json, to_json
from goldentool.git.repo import split_paths
from goldentool.project.gitlab_pipelines import has_merge_request_pipelines
from goldentool.project.hosts import HOSTS, HostName
from goldentool.project.install_source import own_source, require_source

DEFAULT_MAX_CALLS = 200
_COMMENT_MARKER = "<!-- goldentool diff -->"
_PROVIDER_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
_GITLAB_ENTRY = ".gitlab-ci.yml"
_GITLAB_WORKFLOW = """\
# One pipeline for each push: the merge request's, if there is one. A job without rules runs in either.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always
"""


class Ci(NamedTuple):
    """What is None stays as an earlier `init` wrote it."""

    host: HostName
    source: str | None = None
    max_calls: int | None = None


def write_workflow(editor: Editor, ci: Ci, suites: dict[str, Config]) -> None:
    """`suites` are by their prefixes. The first gives the settings that the repository has once."""
    host, written, config = HOSTS[ci.host], editor.written, next(iter(suites.values()))
    old = editor.suite.snapshot.read(host.workflow)
    is_ours = old is None or _is_unedited(old)
    earlier: Json = editor.suite.value(host.workflow) if old and is_ours else {}
    for key in host.settings:
        earlier = earlier.get(key, {})
    source = require_source(ci.source) if ci.source is not None else earlier.get("GOLDENTOOL_SOURCE")
    source = source or own_source()
    earlier_cap = int(earlier.get("MAX_LIVE_CALLS", 0))
    max_calls = ci.max_calls or earlier_cap or config.limits.max_calls or DEFAULT_MAX_CALLS
    if ci.host == "gitlab":
        _include(editor, host.workflow)
    on_branches = ci.host == "gitlab" and not _has_merge_requests(editor, host.workflow)
    new = _workflow(ci.host, suites, source, max_calls, on_branches)
    if is_ours:
        editor.write(host.workflow, new)
        written.notes.append(f"{host.workflow} is {'up to date' if new == old else 'written and staged'}.")
    else:
        proposal = Path(editor.project.state_folder("proposed"), f"{ci.host}.yml")
        proposal.write_bytes(new)
        written.warnings.append(
            f"{host.workflow} was edited, so it is left alone. What init would write is in {proposal}"
        )
    if is_ours and not source:
        written.warnings.append(
            "the workflow fails unless the project's own dependencies provide goldentool, which is not on "
            f"PyPI. To install it there: goldentool init --ci {ci.host} --install-from git+https://HOST/PATH@COMMIT"
        )
    if on_branches:
        written.notes.append(
            "No job of the project's was found in merge-request pipelines, so these run on branches, against "
            f"{config.main_branch}. If you take up merge-request pipelines, run init --ci gitlab again."
        )
    written.notes.append(host.to_switch_on.format(branch=config.main_branch))


def _stamp(body: bytes) -> bytes:
    mark = digest.of_bytes(body).partition(":")[2][:16]
    return f"# Written by `goldentool init --ci`, which leaves it alone once you edit it. ({mark})".encode()


def _is_unedited(data: bytes) -> bool:
    first, _, body = data.replace(b"\r\n", b"\n").partition(b"\n")
    return first == _stamp(body)


def _workflow(
    host: HostName, suites: dict[str, Config], source: str | None, max_calls: int, on_branches: bool
) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    config, folders = next(iter(suites.values())), [prefix[:-1] or "." for prefix in suites]
    if odd := next((folder for folder in folders if "$" in folder), None):
        raise GoldenError(f"CI would take the $ in the folder's name {odd!r} for a variable")
    if "$" in config.main_branch:
        raise GoldenError(f"CI would take the $ in the branch name {config.main_branch!r} for a variable")
    # Jinja's usual {{ }} is GitHub's too.
    environment = Environment(
        block_start_string="[%",
        block_end_string="%]",
        variable_start_string="[=",
        variable_end_string="=]",
        comment_start_string="[#",
        comment_end_string="#]",
        loader=PackageLoader("goldentool.project"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"quoted": to_json, "words": shlex.join}
    configured = (
        key for each in suites.values() for endpoint in each.endpoints.values() for key in endpoint.key_env
    )
    keys = dict.fromkeys((*_PROVIDER_KEYS, *configured))
    text = environment.get_template(f"{host}.yml.jinja").render(
        host=host,
        suites=[] if folders == ["."] else folders,
        on_branches=on_branches,
        source=source,
        max_calls=max_calls,
        main_branch=config.main_branch,
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        keys=[key for key in keys if re.fullmatch(r"[A-Za-z_]\w*", key)],
        marker=_COMMENT_MARKER,
    )
    return _stamp(text.encode()) + b"\n" + text.encode()


def _has_merge_requests(editor: Editor, workflow: str) -> bool:
    tracked = split_paths(editor.project.repo.run("ls-files", "-z"))
    paths = [path for path in tracked if path.endswith((".yml", ".yaml")) and path != workflow]
    return has_merge_request_pipelines(editor.pending().snapshot.read, paths, _GITLAB_ENTRY)


def _include(editor: Editor, workflow: str) -> None:
    lines = f"include:\n  - local: {workflow}\n"
    present = editor.suite.snapshot.read(_GITLAB_ENTRY)
    if present in (None, lines.encode()):
        editor.write(_GITLAB_ENTRY, f"{lines}\n{_GITLAB_WORKFLOW}".encode())
    elif workflow.encode() not in present:
        editor.written.warnings.append(
            f"{_GITLAB_ENTRY} was left alone, so nothing runs yet. "
            f"Give it a stage named test, and:\n{lines.strip()}"
        )
