"""The digests by which a request pins the files that decide its verdicts."""

from goldentool.core import digest, layout
from goldentool.store.python_sources import definition, source_at
from goldentool.store.suite import Suite


def pinned_text(suite: Suite, key: str) -> bytes | None:
    """`key` is a path, or PATH::NAME for one definition in a Python file."""
    path, _, name = key.partition("::")
    source = source_at(suite, path)
    return definition(source, name) if name and source is not None else source


def pin_of(suite: Suite, key: str) -> str | None:
    text = pinned_text(suite, key)
    if text is None:
        return None
    return digest.of_value(suite.value(key)) if key.endswith(layout.PARSED) else digest.of_bytes(text)
