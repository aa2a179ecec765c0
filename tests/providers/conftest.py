import os
import socket

import pytest

_CLOUDS = ("AWS_", "AZURE_", "GOOGLE_", "GEMINI_", "ANTHROPIC_", "OPENAI_", "CLOUD")


@pytest.fixture
def no_cloud(monkeypatch, tmp_path):
    """No login of this machine's, no search for one, and no host but this one."""
    for name in list(os.environ):
        if name.startswith(_CLOUDS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    look_up = socket.getaddrinfo

    def only_loopback(host, *args, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a client wanted {host}")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
