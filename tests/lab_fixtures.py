import os
import socket

import pytest

from tests.lab import Lab
from tests.service import Service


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


@pytest.fixture
def lab(project, service, point_at, monkeypatch, capsys):
    for name in os.environ.keys() - project.env.keys():
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    point_at(service.url)
    project.env = dict(os.environ)
    monkeypatch.chdir(project.root)
    return Lab(project, capsys)
