"""goldentool as pip installs it, in environments that hold nothing but what it declares."""

import os
import shutil
import subprocess
import sys
import venv
from contextlib import suppress
from importlib.metadata import distribution, distributions
from importlib.util import cache_from_source
from pathlib import Path

from packaging.requirements import Requirement

from tests.checkout import QUICK_START, SOURCE, Checkout, isolated_environment


def copy_source(folder):
    """What a build reads, and nothing that is left in the work tree."""
    for name in ("goldentool", "examples", "hooks", "schemas"):
        shutil.copytree(SOURCE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", *SOURCE.glob("LICENSE*")):
        shutil.copy(SOURCE / name, folder)


def publish(folder):
    """A repository of the source, for pip or pre-commit to install from."""
    copy_source(folder / "published")
    published = Checkout(folder / "published", isolated_environment(folder / "publisher"))
    published.git("init", "-q")
    published.commit()
    return published


def build_wheel(source, folder):
    """With the hatchling that is installed here, which saves making an environment for the build."""
    _python("build", "--wheel", "--no-isolation", "--outdir", folder, source)
    [wheel] = folder.glob("*.whl")
    return wheel


def requirements_of(wheel):
    [own] = distributions(path=[str(wheel)])
    return own.requires


def link_packages(folder, requirements):
    """These, and what they declare, from the environment of the tests."""
    folder.mkdir(exist_ok=True)
    waiting, seen = [(requirements, {""})], set()
    while waiting:
        requirements, extras = waiting.pop()
        for need in set(map(Requirement, requirements or ())) - seen:
            if not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in extras):
                seen.add(need)
                needed = distribution(need.name)
                waiting.append((needed.requires, {"", *need.extras}))
                for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
                    if not (folder / name).exists():
                        (folder / name).symlink_to(needed.locate_file(name))


def lend_bytecode(packages):
    """The work tree's, for each installed file that is the same. Python goes by a file's time and size."""
    for installed in packages.glob("goldentool/**/*.py"):
        source = SOURCE / installed.relative_to(packages)
        with suppress(FileNotFoundError):
            if installed.read_bytes() == source.read_bytes():
                cached = Path(cache_from_source(installed))
                cached.parent.mkdir(exist_ok=True)
                shutil.copyfile(cache_from_source(source), cached)
                os.utime(installed, ns=(0, source.stat().st_mtime_ns))


class Environment:
    """A new virtual environment with the dependencies in place, so that pip has little to do."""

    def __init__(self, folder, wheel, *tools):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        [self.packages] = folder.glob("lib/*/site-packages")
        # In a folder of their own, pip takes them as installed and will not remove them through the links.
        shared = folder.parent / f"{folder.name}-dependencies"
        link_packages(shared, [*requirements_of(wheel), *tools])
        (self.packages / "dependencies.pth").write_text(f"{shared}\n")

    def install(self, *requirements):
        """With the tests' pip and hatchling, which are gone again afterwards."""
        lent = self.bin.parent / "lent"
        link_packages(lent, ["pip", "hatchling"])
        options = "--no-compile", "--no-build-isolation", "--disable-pip-version-check"
        (self.packages / "lent.pth").write_text(f"{lent}\n")
        _python("pip", "install", *options, *requirements, python=self.bin / "python")
        (self.packages / "lent.pth").unlink()
        lend_bytecode(self.packages)

    def activated(self, checkout):
        """The checkout with only this environment's programs on its PATH. Pass it `process=True`."""
        return Checkout(checkout.root, checkout.env | {"PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin"})


def _python(module, *arguments, python=sys.executable):
    env = os.environ | QUICK_START
    done = subprocess.run([python, "-m", module, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
