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
def signing(triage, keys, kind, set_up_once):
    """The keys `second` and `first` are allowed on main, and git signs with `first`."""

    def allow():
        for name in ("second", "first"):
            keys.use(triage, name, kind)
            triage("signers", "add", "-m", "may activate")
        triage.commit()

    keys.use(triage, "first", kind)
    return set_up_once(triage, "signing", allow)


@pytest.fixture
def frozen(signing, set_up_once):
    """triage v1 is active."""
    return set_up_once(signing, "frozen", lambda: release(signing))
