import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("GOLDENTOOL_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GOLDENTOOL_TEST_DATA does not name the folder of public data sets")
    return Path(folder)
