import gc
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest
import trustme

from goldentool.providers import entailment
from tests.checkout import ANSWER, TICKET, Checkout, isolated_environment
from tests.chromium import CHROMIUM_NAMES, Chromium
from tests.installations import build_wheel, copy_source
from tests.lab import Lab
from tests.once import SetUps, made_once
from tests.programs import need_program
from tests.servers import install_hook
from tests.service import Service

MODELS = os.path.join(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"), "hub")
APP = f"""
class EmptyTicket(Exception):
    code = "EMPTY_TICKET"


def handle(ticket):
    if not ticket:
        raise EmptyTicket
    return {ANSWER!r}
"""


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    # A worker is often waiting for a disk, a time limit or another worker's set-up.
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) + 1


def _is_roomy(folder):
    """Tests install programs in their folders, and a container's shared memory is small."""
    found = os.statvfs(folder)
    return not found.f_flag & os.ST_NOEXEC and found.f_bavail * found.f_frsize > 2**31


def pytest_configure():
    # Repositories are made, flushed and removed by the thousand, which is quicker in memory.
    if sys.platform == "linux" and os.access("/dev/shm", os.W_OK) and _is_roomy("/dev/shm"):
        tempfile.tempdir = os.environ.setdefault("TMPDIR", "/dev/shm")
    # A job in the background ignores Ctrl-C, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    # A long test that starts last leaves the other workers idle.
    costly = {"wheel", "local_model", "shared_data", "frameworks"}
    items.sort(key=lambda item: costly.isdisjoint(getattr(item, "fixturenames", ())))


def pytest_collection_finish():
    # The modules and the tests stay to the end, so the collector need not walk them again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("GOLDENTOOL_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GOLDENTOOL_TEST_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def local_model():
    """The base URL, without /v1, of a llama.cpp server on this machine."""
    return os.environ.get("GOLDENTOOL_TEST_MODEL_URL") or pytest.skip(
        "GOLDENTOOL_TEST_MODEL_URL names no model server"
    )


@pytest.fixture(scope="session", autouse=True)
def _is_at_hand():
    """`learn` tries the model where it is at hand, and a test should not depend on whether it is."""
    real, entailment.is_at_hand = entailment.is_at_hand, lambda: False
    return real


@pytest.fixture
def entailment_model(_is_at_hand, monkeypatch):
    """The real one, from this user's Hugging Face cache. No test downloads it."""
    monkeypatch.setattr(entailment, "is_at_hand", _is_at_hand)
    monkeypatch.setattr(pytest.importorskip("huggingface_hub.constants"), "HF_HUB_CACHE", MODELS)
    if not entailment.is_at_hand():
        pytest.skip(f"the model is not here: {entailment.download_command(entailment.DEFAULT)}")


@pytest.fixture(scope="session")
def old_python():
    """As a session fixture, it reads the variable before `lab` clears the environment."""
    return need_program(os.environ.get("GOLDENTOOL_TEST_OLD_PYTHON"), "python3.8")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = need_program(*CHROMIUM_NAMES)
    chromium = Chromium(program, tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


@pytest.fixture(scope="session")
def _originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    made = Checkout(folder / "empty", isolated_environment(folder / "home"))
    made.root.mkdir()
    made.git("init", "-q")
    for sample in made.root.glob(".git/hooks/*.sample"):
        sample.unlink()
    shutil.copytree(made.root, folder / "initialised")
    made = Checkout(folder / "initialised", made.env)
    made("init", "--no-hooks")
    made.commit()
    shutil.copytree(made.root, folder / "triage")
    made = Checkout(folder / "triage", made.env)
    made.write("app.py", APP)
    made("new", "triage", "--python", "app:handle")
    made("add", "triage/double-charge", "--input", TICKET, "--output", ANSWER, "-m", "the first case")
    made.commit()
    # Hundreds of tests copy these, and a pack is fewer files than its objects.
    for name in ("initialised", "triage"):
        made.git("-C", folder / name, "repack", "-adqn")
    return folder


def _copy(originals, name, tmp_path):
    shutil.copytree(originals / name, tmp_path / "repo", copy_function=shutil.copyfile)
    checkout = Checkout(tmp_path / "repo", isolated_environment(tmp_path / "home"))
    checkout.git("update-index", "-q", "--refresh")
    return checkout


@pytest.fixture
def empty(_originals, tmp_path):
    """A git repository with no commit."""
    return _copy(_originals, "empty", tmp_path)


@pytest.fixture
def project(_originals, tmp_path):
    """`goldentool init` is committed on main. No hook is installed."""
    return _copy(_originals, "initialised", tmp_path)


@pytest.fixture
def triage(_originals, tmp_path):
    """The ruleset triage, with app.py and the passing fixture double-charge, is committed on main."""
    return _copy(_originals, "triage", tmp_path)


@pytest.fixture(scope="session")
def set_up_once(tmp_path_factory):
    return SetUps(tmp_path_factory).set_up


@pytest.fixture
def hooked(triage, set_up_once):
    """The same, with the hooks installed through pre-commit."""
    return set_up_once(triage, "hooked", lambda: triage("init"))


@pytest.fixture
def guarded(triage):
    """The same, with the plain scripts as its hooks, which take half as long."""
    for name in ("pre-commit", "pre-merge-commit"):
        install_hook(triage.root / ".git/hooks", name, "pre-commit")
    return triage


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The path of goldentool's wheel, built from the work tree."""

    def build(folder):
        copy_source(folder / "source")
        build_wheel(folder / "source", folder)
        shutil.rmtree(folder / "source")

    [built] = made_once(tmp_path_factory, "wheel", build).glob("*.whl")
    return built


@pytest.fixture
def service():
    server = Service()
    yield server
    server.stop()


@pytest.fixture
def closed_url():
    """The port is ours for the whole test, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def point_at(monkeypatch):
    """Every built-in endpoint at once, so that none is left with its provider's URL."""

    def point(url):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        for name in ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"):
            monkeypatch.setenv(name, url)

    return point


@pytest.fixture(scope="session")
def _no_authorities(tmp_path_factory):
    """No test of `lab` meets a public server, and each client would load the system's certificates."""
    bundle = tmp_path_factory.mktemp("authorities") / "unused.pem"
    trustme.CA().cert_pem.write_to_path(bundle)
    return dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), str(bundle))


@pytest.fixture
def lab(project, service, point_at, monkeypatch, _no_authorities):
    """`project` as this process's own folder and environment, so `monkeypatch.setenv` reaches commands."""
    project.env |= _no_authorities
    for name in os.environ.keys() - project.env.keys():
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    point_at(service.url)
    project.env = os.environ
    monkeypatch.chdir(project.root)
    return Lab(project)
