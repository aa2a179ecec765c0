import subprocess
import tempfile

import pytest

from tests.release.keys import Keys, release


@pytest.fixture(scope="session")
def keys():
    # gpg-agent's socket needs a short path.
    with tempfile.TemporaryDirectory() as folder:
        made = Keys(folder)
        yield made
        for home in made.keyrings:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=False)


@pytest.fixture(params=["ssh"])
def kind(request):
    return request.param


@pytest.fixture
def signing(triage, keys, kind):
    """The keys `second` and `first` are allowed on main, and git signs with `first`."""
    for name in ("second", "first"):
        keys.use(triage, name, kind)
        triage("signers", "add", "-m", "may activate")
    triage.commit()
    return triage


@pytest.fixture
def frozen(signing):
    """triage v1 is active."""
    release(signing)
    return signing
