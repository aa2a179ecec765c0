"""git's external diff driver, which is handed one file's two states and nothing else."""

from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core import layout
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.layout import Kind
from goldentool.core.values import equal
from goldentool.diff.changes import Action, FieldChange, SubjectChange, action_between
from goldentool.diff.content import file_differences, fixture_differences
from goldentool.diff.masking import publishable
from goldentool.diff.recordings import recording_differences
from goldentool.store.content import parse_recording
from goldentool.store.yaml.reading import parse_file


def file_change(arguments: list[str]) -> SubjectChange:
    """git gives PATH, then FILE ID MODE for each side, and for a rename the new path and a note."""
    if len(arguments) not in (1, 7, 8, 9):
        raise GoldenError("--git-driver is for git to call; set it up with: goldentool init --diff-driver")
    path = arguments[7] if len(arguments) > 7 else arguments[0]
    action: Action = "changed"
    if len(arguments) == 1:
        differences = [FieldChange("file", "", note="has an unresolved merge conflict")]
    else:
        old, new = (None if arguments[at + 1] == "." else Path(arguments[at]).read_bytes() for at in (1, 4))
        action = action_between(old is not None, new is not None)
        try:
            note = "only its comments or layout differ; to see them: git diff --no-ext-diff"
            differences = _differences(path, old, new) or [FieldChange("file", "", note=note)] * (old != new)
        except BadFile as error:
            # A failing driver would stop git's whole diff.
            texts = file_differences(UNSET if old is None else old, UNSET if new is None else new)
            differences = [FieldChange("file", "", note=f"shown as text: {error.cause}"), *texts]
    change = SubjectChange(subject=path, kind="file", action=action, file=path, differences=differences)
    if arguments[0] != path:
        change = replace(change, action="renamed", renamed_from=arguments[0])
    return publishable(change)


def _differences(path: str, *sides: bytes | None) -> list[FieldChange]:
    old, new = (UNSET if data is None else parse_file(data, path) for data in sides)
    role = layout.classify(path[f"/{path}".find(f"/{layout.RULESETS}/") :])
    if equal(old, new):
        return []
    if role and role.kind is Kind.RECORDING:
        return recording_differences(*([] if data is None else parse_recording(data, path) for data in sides))
    return list((fixture_differences if role and role.kind is Kind.FIXTURE else file_differences)(old, new))
