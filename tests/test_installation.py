"""The demo, from each way of installing, in a clean environment outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.checkout import SOURCE, Checkout, isolated_environment


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_from_an_installation(way, tmp_path):
    source = Checkout(tmp_path / "source", isolated_environment(tmp_path / "builder"))
    for name in ("goldentool", "examples", "hooks", "schemas"):
        shutil.copytree(SOURCE / name, source.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(SOURCE / name, source.root)
    if way == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--wheel", source.root], check=True, capture_output=True
        )
        [requirement] = source.root.glob("dist/*.whl")
    else:
        source.git("init", "-q")
        source.commit()
        requirement = f"git+{source.root.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "-q", requirement], check=True)
    shutil.rmtree(source.root)

    home = tmp_path / "home"
    home.mkdir()
    settings = "[commit]\ngpgsign = true\n[core]\nhooksPath = /nowhere\n"
    (home / ".gitconfig").write_text(settings)
    user = Checkout(tmp_path, {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(home)})
    shown = user.sh(tmp_path / "env/bin/goldentool", "demo", "tour").out
    position = 0
    for part in (
        "3 passed",
        "critical  $.summary",
        "differs from its recording",
        "changed without a rationale",
        "The order id is also in the ticket header.",
        "drifted from the output contract",
        "now has the status erased",
        "golden/triage/v1 is signed",
        "is frozen",
    ):
        position = shown.index(part, position)
    assert [(path.name, path.read_text()) for path in home.iterdir()] == [(".gitconfig", settings)]
    assert "verified" in user.sh(tmp_path / "env/bin/goldentool", "verify", cwd="tour").out
    assert list(tmp_path.glob("env/lib/*/site-packages/goldentool/shipped/schemas/fixture.schema.json"))
