import pytest

from tests.in_process import InProcess


@pytest.fixture
def triage(triage):
    return InProcess.of(triage)
