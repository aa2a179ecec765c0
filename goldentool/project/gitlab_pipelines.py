"""Whether a GitLab project's own jobs run in merge-request pipelines.

One job that asks for such a pipeline makes it, the merge request then heeds no other, and jobs that did not
ask are left out. So goldentool's jobs may only join one that is there already.
"""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from goldentool.core.values import Json

_NO_JOBS = {
    *("default", "include", "stages", "variables", "workflow", "spec"),
    *("image", "services", "cache", "before_script", "after_script"),
}
_WORKFLOW_TEMPLATE = "Workflows/MergeRequest-Pipelines.gitlab-ci.yml"
_IS_MERGE_REQUEST = re.compile(r"""==\s*["']merge_request_event|\$CI_MERGE_REQUEST_\w+\b(?!\s*==\s*null)""")
_DEEPEST = 11  # GitLab's own limit on `extends`


def has_merge_request_pipelines(read: Callable[[str], bytes | None], paths: list[str], entry: str) -> bool:
    """`paths` are the repository's YAML files. What is included from elsewhere cannot be seen."""
    settings = _merged(read, paths, entry, set())
    workflow = _inherited(settings, "workflow", "rules")
    if workflow is not None and not _admits(settings, workflow):
        return False
    for name in settings.keys() - _NO_JOBS:
        if str(name).startswith(".") or not isinstance(settings[name], dict):
            continue
        rules, only, except_ = (_inherited(settings, name, key) for key in ("rules", "only", "except"))
        if rules is not None:
            if _admits(settings, rules):
                return True
        elif only is not None:
            if "merge_requests" in _refs(only):
                return True
        elif workflow is not None and "merge_requests" not in _refs(except_):
            return True
    # With no job of its own there is nothing to displace, and the workflow lets later ones in.
    return workflow is not None and all(str(name).startswith(".") for name in settings.keys() - _NO_JOBS)


def _merged(
    read: Callable[[str], bytes | None], paths: list[str], path: str, seen: set[str]
) -> dict[str, Json]:
    seen.add(path)
    own = _parsed(read(path) or b"")
    merged: dict[str, Json] = {}
    for item in _listed(own.get("include")):
        if isinstance(item, dict) and item.get("template") == _WORKFLOW_TEMPLATE:
            merged["workflow"] = {"rules": [{"if": "$CI_MERGE_REQUEST_IID"}]}
        pattern = str(item.get("local") if isinstance(item, dict) else item).lstrip("/")
        for other in paths:
            if other not in seen and fnmatchcase(other, pattern):
                merged |= _merged(read, paths, other, seen)
    return merged | own


def _parsed(data: bytes) -> dict[str, Json]:
    """goldentool's own reader refuses tags, and GitLab has `!reference`."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    reader = YAML()
    reader.allow_duplicate_keys = True  # as GitLab does
    try:
        documents = list(reader.load_all(data))
    except YAMLError:
        return {}
    return dict(documents[-1]) if documents and isinstance(documents[-1], dict) else {}


def _inherited(settings: dict[str, Json], name: Json, key: str, depth: int = 0) -> Json:
    job = settings.get(str(name))
    if not isinstance(job, dict) or depth > _DEEPEST:
        return None
    if key in job:
        return job[key]
    parents = (_inherited(settings, up, key, depth + 1) for up in reversed(_listed(job.get("extends"))))
    return next((value for value in parents if value is not None), None)


def _admits(settings: dict[str, Json], rules: Json) -> bool:
    """The first rule that a merge request's pipeline can be told to match decides."""
    for rule in _flattened(settings, rules):
        if "if" not in rule or _IS_MERGE_REQUEST.search(str(rule["if"])):
            if rule.get("when") != "never":
                return True
            if "&&" not in str(rule.get("if")) and not rule.keys() & {"changes", "exists"}:
                return False
    return False


def _flattened(settings: dict[str, Json], rules: Json, depth: int = 0) -> Iterator[dict[str, Json]]:
    match rules:
        case dict():
            yield rules
        case [str(name), str(key)] if depth <= _DEEPEST:  # a !reference
            yield from _flattened(settings, _inherited(settings, name, key), depth + 1)
        case list() if depth <= _DEEPEST:
            yield from (rule for item in rules for rule in _flattened(settings, item, depth + 1))


def _refs(condition: Json) -> list[Json]:
    return _listed(condition.get("refs") if isinstance(condition, dict) else condition)


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]
