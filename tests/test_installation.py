"""The demo, from each way of installing, in a clean environment outside the checkout."""

import shutil

from tests.checkout import QUICK_START, Checkout
from tests.installations import Environment, publish


def assert_holds_nothing_of_the_tests_own(environment, checkout):
    user = environment.activated(checkout)
    assert user("--version", process=True).out.startswith("goldentool ")
    found = user.sh("python", "-c", "import goldentool; print(goldentool.__file__)").out
    assert found.startswith(str(environment.packages))
    for tool in ("pytest", "hatchling"):
        assert f"No module named '{tool}'" in user.sh("python", "-c", f"import {tool}", code=1).err


def installed_files(environment):
    """Less bytecode, and pip's records of where it installed from and to."""
    paths = [*environment.packages.rglob("*"), environment.bin / "goldentool"]
    home = environment.bin.parent
    return {
        path.relative_to(home): (path.stat().st_mode, path.read_bytes().replace(bytes(home), b""))
        for path in paths
        if path.is_file() and path.suffix != ".pyc" and path.name not in ("RECORD", "direct_url.json")
    }


def test_the_demo_runs_from_a_wheel_and_git_installs_the_same_files(wheel, empty, tmp_path):
    environment, from_git = (Environment(tmp_path / name, wheel) for name in ("from-wheel", "from-git"))
    environment.install(wheel)
    source = publish(tmp_path).root
    from_git.install(f"git+{source.as_uri()}")
    shutil.rmtree(source)
    assert installed_files(from_git) == installed_files(environment)
    for each in (environment, from_git):
        assert_holds_nothing_of_the_tests_own(each, empty)

    home = tmp_path / "newcomer"
    home.mkdir()
    settings = "[commit]\ngpgsign = true\n[core]\nhooksPath = /nowhere\n"
    (home / ".gitconfig").write_text(settings)
    user = Checkout(tmp_path, {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(home), **QUICK_START})
    shown = user.sh(environment.bin / "goldentool", "demo", "tour").out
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
    assert "verified" in user.sh(environment.bin / "goldentool", "verify", cwd="tour").out
    assert (environment.packages / "goldentool/shipped/schemas/fixture.schema.json").is_file()
