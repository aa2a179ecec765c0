import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme

from tests.checkout import SOURCE
from tests.examples import scripted_model
from tests.programs import need_program
from tests.service import Service

APPS = "examples/frameworks"


@pytest.fixture(scope="session")
def frameworks():
    """An interpreter that has the `frameworks` extra."""
    python = os.environ.get("GOLDENTOOL_TEST_FRAMEWORKS_PYTHON")
    return (
        Path(need_program(python))
        if python
        else pytest.skip("GOLDENTOOL_TEST_FRAMEWORKS_PYTHON names no interpreter that has the frameworks")
    )


class Model(Service):
    def __init__(self, pem):
        self.context = None
        super().__init__()
        self.answer = scripted_model.answer
        if pem:
            self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.context.load_cert_chain(pem)
            self.url = self.url.replace("http", "https")

    def get_request(self):
        connection, address = super().get_request()
        return self.context.wrap_socket(connection, server_side=True) if self.context else connection, address


class World:
    """A copy of the apps, with the example's own shop and a scripted model on free ports."""

    def __init__(self, checkout, tls):
        self.checkout, outside = checkout, checkout.root.parent
        self._log, pem = outside / "shop.log", outside / "server.pem" if tls else None
        self._log.touch()
        if pem:
            authority = trustme.CA()
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
            authority.cert_pem.write_to_path(outside / "authority.pem")
            checkout.env["SSL_CERT_FILE"] = str(outside / "authority.pem")
        self.model = Model(pem)
        checkout.env["OPENAI_BASE_URL"] = f"{self.model.url}/v1"
        argv = [sys.executable, SOURCE / APPS / "shop.py", self._log, "--port", "0"]
        self._shop = subprocess.Popen(
            [*argv, *(["--tls", pem] if pem else [])], stdout=subprocess.PIPE, text=True
        )
        self.shop_url = self._shop.stdout.readline().strip()
        shutil.copytree(SOURCE / APPS, checkout.root / APPS, ignore=shutil.ignore_patterns("__pycache__"))
        for file in filter(Path.is_file, (checkout.root / APPS).rglob("*")):
            text = file.read_text().replace("http://127.0.0.1:8080", self.model.url)
            file.write_text(text.replace("http://127.0.0.1:8765", self.shop_url))

    @property
    def refunds(self):
        return self._log.read_text().splitlines()

    def stop(self):
        self.model.stop()
        with self._shop:
            self._shop.kill()


@pytest.fixture
def world(frameworks, project, request):
    """Its parameter is the servers' scheme."""
    project.env |= {
        "VIRTUAL_ENV": str(frameworks.parent.parent),
        "PATH": f"{frameworks.parent}{os.pathsep}{project.env['PATH']}",
    }
    made = World(project, getattr(request, "param", "http") == "https")
    yield made
    made.stop()
