"""Adding a version of a dataset."""

import os
import re
from pathlib import Path

from goldentool.audit.editor import Editor, Written, editing, top_subject
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import Dataset
from goldentool.core.names import fold, require_pin
from goldentool.store.datasets import Datasets, parse_dataset
from goldentool.store.project import Project


def put_dataset(editor: Editor, pin: str, extension: str, data: bytes) -> None:
    require_pin(pin)
    stem = f"{layout.DATASETS}/{pin.replace('@', '/', 1)}"
    present = editor.pending().snapshot.files(layout.DATASETS)
    if any(fold(os.path.splitext(path)[0]) == fold(stem) for path in present):
        raise GoldenError(f"the dataset {pin} exists, and a version never changes; add another version")
    editor.change(top_subject(stem + extension), {stem + extension: data})


def add_dataset(project: Project, name: str, file: str, rationale: str | None) -> tuple[Dataset, Written]:
    """With no @VERSION in the name, the version is the next number."""
    data = Path(file).read_bytes()
    if not parse_dataset(data, file):
        raise GoldenError(f"{file} holds no data")
    with editing(project, rationale or f"Add a version of the dataset {name}.") as editor:
        editor.suite.require_config()
        if "@" not in name:
            paths = [p for p in editor.suite.snapshot.files(layout.DATASETS) if p.split("/")[2] == name]
            numbers = [int(found[1]) for path in paths if (found := re.search(r"/v?([0-9]+)\.\w+$", path))]
            name = f"{name}@v{max(numbers, default=0) + 1}"
        put_dataset(editor, name, Path(file).suffix.lower(), data)
        pinned = Datasets(editor.pending()).pin(name)
    return pinned, editor.written
