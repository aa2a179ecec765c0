"""Adding to a file of lines that is the user's."""

from collections.abc import Sequence


def with_lines(old: bytes | None, lines: Sequence[str]) -> bytes | None:
    """The file with the lines that it lacks, or None if it lacks none but comments."""
    old = old or b""
    present = set(old.decode("utf-8-sig", errors="replace").splitlines())
    if all(line in present for line in lines if not line.startswith("#")):
        return None
    new = "".join(line + "\n" for line in lines if line not in present)
    return old + (b"" if old.endswith(b"\n") or not old else b"\n") + new.encode()
