"""The ways in which work stops, each with its exit code."""

from collections.abc import Iterator
from contextlib import contextmanager


class GoldenError(Exception):
    """Bad usage, a bad file, nothing selected, or unable to check."""

    exit_code = 2


class BadFile(GoldenError):
    """A file that cannot be used, with the place and the cause."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return BadFile, (self.path, self.cause, self.line)


class BadName(GoldenError, ValueError):
    """As a ValueError, it is given its place when it comes up while a file is parsed."""


class Refused(GoldenError):
    """A well-formed change that the rules do not allow."""

    exit_code = 1


class NoVerdict(GoldenError):
    """One run cannot be judged. It becomes that run's error, and the batch goes on."""

    exit_code = 1


class TargetCrash(NoVerdict):
    """`kind` holds nothing of the run: it is an exception's class, or the like of `exit 1`."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


@contextmanager
def faults_of(path: str, line: int | None = None, prefix: str = "") -> Iterator[None]:
    """A ValueError inside is a fault of this file."""
    try:
        yield
    except ValueError as error:
        raise BadFile(path, f"{prefix}{error}", line) from None
