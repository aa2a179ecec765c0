"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from msgspec import UNSET
from typer import Argument, Option

from goldentool.core.errors import GoldenError
from goldentool.core.limits import FILE_BYTES
from goldentool.core.names import fold, require_file_name
from goldentool.core.origins import Origin
from goldentool.core.registry import IMPORTERS
from goldentool.core.values import Json, parse_json
from goldentool.store.project import Project
from goldentool.store.yaml.reading import parse_file


def _complete(incomplete: str) -> list[str]:
    try:
        suite = Project().work_tree(hide_ignored=False)
        ruleset, slash, _ = incomplete.partition("/")
        ids = suite.fixture_paths(ruleset) if slash else ()
        names = [f"{ruleset}/{name}" for name in ids] if slash else suite.ruleset_names()
    except GoldenError:
        return []
    return [name for name in names if name.startswith(incomplete)]


_SELECTOR = (
    "RULESET, RULESET/ID, a glob or a file's path. RULESET@vN and RULESET@active read a frozen version."
)

Selectors = Annotated[
    list[str] | None, Argument(metavar="[SELECTOR]...", help=_SELECTOR, autocompletion=_complete)
]
SomeSelectors = Annotated[
    list[str], Argument(metavar="SELECTOR...", help=_SELECTOR, autocompletion=_complete)
]
OneSelector = Annotated[str, Argument(metavar="SELECTOR", help=_SELECTOR, autocompletion=_complete)]
FixtureName = Annotated[str, Argument(metavar="RULESET/ID", autocompletion=_complete)]
RulesetName = Annotated[str, Argument(metavar="RULESET", autocompletion=_complete)]
Message = Annotated[
    str | None, Option("-m", "--message", metavar="RATIONALE", help="Why. It goes in the audit entry.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Answer yes to confirmations.")]
Live = Annotated[bool, Option("--live", help="Call the providers, in place of the recordings.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="How many runs at once.")]
Repeat = Annotated[int | None, Option("--repeat", min=1, help="How many draws of each fixture.")]
MaxCalls = Annotated[int | None, Option("--max-calls", min=0, help="Make no more live calls than this.")]
Outputs = Annotated[
    str | None, Option("--outputs", metavar="FILE", help="Judge the runs in this file; - is stdin.")
]
_FORMATS = f"Read the file as {', '.join(IMPORTERS.keys)} or a plug-in's format."
Reader = Annotated[str | None, Option("--as", metavar="NAME", help=_FORMATS)]
Maps = Annotated[
    list[str] | None,
    Option(
        "--map", metavar="FIELD=PATH", help="Where the file has a field, as in input=$.question. Repeatable."
    ),
]
IgnoredParts = Annotated[
    list[str] | None,
    Option("--ignore-part", metavar="NAME", help="Leave out this key or part of the file. Repeatable."),
]
InputJson = Annotated[str | None, Option("--input", metavar="JSON", help="The input, or @FILE.")]
OutputJson = Annotated[str | None, Option("--output", metavar="JSON", help="The expected output, or @FILE.")]
ToolsJson = Annotated[
    str | None, Option("--tools", metavar="JSON", help="The expected tool calls, or @FILE.")
]
Failure = Annotated[str | None, Option("--failure", metavar="CODE", help="Expect this registered failure.")]
Ignore = Annotated[
    list[str] | None, Option("--ignore", metavar="PATH", help="Do not compare this path. Repeatable.")
]
Tags = Annotated[list[str] | None, Option("--tag", help="Add a tag. Repeatable.")]
ExpectationOrigin = Annotated[
    Origin | None, Option("--origin", help="Mark the expectation as a person's decision, or a run's record.")
]
Description = Annotated[str | None, Option("--description", help="What the fixture is for.")]
Documents = Annotated[
    list[Path] | None, Option("--document", metavar="FILE", help="Attach a file. Repeatable.")
]
Pins = Annotated[
    list[str] | None, Option("--dataset", metavar="NAME@VERSION", help="Pin a dataset. Repeatable.")
]


def json_option(text: str | None, flag: str) -> Json:
    """UNSET for an option that was not given."""
    if text is None:
        return UNSET
    if text.startswith("@"):
        return parse_file(Path(text[1:]).read_bytes(), text[1:])
    try:
        return parse_json(text)
    except ValueError as error:
        as_text = f"""for text, write '"{text[:40]}"'"""
        hint = "keys and text go in double quotes" if text[:1] in "{[" else as_text
        raise GoldenError(f"{flag} is not JSON ({error}); {hint}, or give @FILE") from None


def read_documents(paths: list[Path] | None) -> dict[str, bytes]:
    documents: dict[str, bytes] = {}
    for path in paths or ():
        require_file_name(path.name)
        if fold(path.name) in map(fold, documents):
            raise GoldenError(f"two documents are named {path.name}")
        if path.stat().st_size > FILE_BYTES:
            raise GoldenError(f"{path} is over the limit of {FILE_BYTES >> 20} MiB for one file")
        documents[path.name] = path.read_bytes()
    return documents
