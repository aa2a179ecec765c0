import json

import pytest

from goldentool.core.accounting import Account
from goldentool.importers.reading import read_traces


@pytest.fixture
def read(tmp_path):
    """Read text or bytes, or values as JSON Lines, from a file. Its warnings are left in `read.warnings`."""

    def read(content, name="runs.jsonl", shape=None, maps=(), ignored=(), importing=False):
        if isinstance(content, list):
            content = "".join(json.dumps(value) + "\n" for value in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        account = Account(ignored, importing)
        traces = list(read_traces(str(tmp_path / name), shape, maps, account))
        read.warnings = account.warnings(name)
        return traces

    return read
