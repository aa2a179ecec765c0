"""The demo, from each way of installing, in a clean environment outside the checkout."""

import shutil

import pytest

from tests.checkout import Checkout
from tests.installations import publish


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_from_an_installation(way, wheel, new_environment, tmp_path):
    if way == "wheel":
        environment = new_environment(wheel)
    else:
        source = publish(tmp_path).root
        environment = new_environment(f"git+{source.as_uri()}")
        shutil.rmtree(source)

    home = tmp_path / "home"
    home.mkdir()
    settings = "[commit]\ngpgsign = true\n[core]\nhooksPath = /nowhere\n"
    (home / ".gitconfig").write_text(settings)
    user = Checkout(tmp_path, {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(home)})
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


def test_a_new_environment_holds_the_wheel_and_nothing_of_the_tests_own(wheel, new_environment, empty):
    environment = new_environment(wheel)
    user = environment.activated(empty)
    assert user("--version", process=True).out.startswith("goldentool ")
    found = user.sh("python", "-c", "import goldentool; print(goldentool.__file__)").out
    assert found.startswith(str(environment.packages))
    assert "No module named 'pytest'" in user.sh("python", "-c", "import pytest", code=1).err
