import textwrap

import pytest

from tests.shop import Shop


@pytest.fixture
def shop():
    server = Shop()
    yield server
    server.stop()


@pytest.fixture
def tls_shop(tmp_path):
    """It is vouched for by ../shop.pem."""
    server = Shop(tmp_path / "shop.pem")
    yield server
    server.stop()


@pytest.fixture
def sealed(lab):
    """Makes `bot` a sealed ruleset with this app, whose rationale is given."""

    def sealed(source, network=None, **keys):
        lab.app(textwrap.dedent(source), network={"mode": "sealed", **(network or {})}, **keys)
        lab("justify", "-m", "set up", code=None)

    return sealed


@pytest.fixture
def add(lab):
    def add(name="a", input="1", **options):
        return lab("add", f"bot/{name}", "--input", input, "--call", "-m", "why", **options)

    return add
