import json

import pytest

from goldentool.importers.reading import read_traces


@pytest.fixture
def read(tmp_path):
    """Read text or bytes, or values as JSON Lines, from a file."""

    def read(content, name="runs.jsonl", shape=None):
        if isinstance(content, list):
            content = "".join(json.dumps(value) + "\n" for value in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_traces(str(tmp_path / name), shape))

    return read
