"""What the process that ran a fixture sends to the one that stores the batch."""

from msgspec import Struct

from goldentool.core import digest, layout
from goldentool.core.layout import Subject
from goldentool.core.report import FixtureResult, Usage
from goldentool.core.run import Finished
from goldentool.store.suite import Suite


class Delivery(Struct, frozen=True):
    """`root` is the repository, from pytest's rootdir. `stamp` is set by an xdist worker."""

    root: str
    subject: Subject
    position: int
    fixture: FixtureResult
    draws: list[Finished]
    warnings: list[str]
    worker: str
    stamp: str | None


class News(Struct, frozen=True):
    """What a process has to tell, even of a test with no verdict. `usage` is all that it has spent so far."""

    lines: list[str]
    entries: int
    unused: list[str]
    advice: str | None
    worker: str
    usage: Usage | None


def stamp_of(suite: Suite, subject: Subject) -> str:
    """Equal in two checkouts that agree on a fixture and its ruleset."""
    paths = layout.ruleset_file(subject.ruleset), suite.fixture_path(subject)
    return digest.of_value([suite.value(path) for path in paths])
