import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SOURCE = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]
# `dev` is for the tests and `frameworks` for the examples.
EXTRAS = {
    k: listed for k, listed in PROJECT["optional-dependencies"].items() if k not in ("dev", "frameworks")
}
# It is started as a program, and never imported.
PROGRAMS = {"pre-commit"}


def names(requirements):
    return {canonicalize_name(Requirement(text).name) for text in requirements}


def libraries(nodes):
    """The top-level modules that these statements import, less the standard library's and our own."""
    modules = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    standard = {*sys.stdlib_module_names, "compression"}  # new in Python 3.14
    return {module.partition(".")[0] for module in modules} - {*standard, "goldentool"}


@pytest.fixture(scope="module")
def imported():
    """Each distribution that the package imports, with the files that do so."""
    providers, found = packages_distributions(), {}
    for file in (SOURCE / "goldentool").rglob("*.py"):
        for module in libraries(ast.walk(ast.parse(file.read_bytes()))):
            # An extra may not be installed here, and then only its module's name is known.
            for name in providers.get(module, [module]):
                found.setdefault(canonicalize_name(name), set()).add(str(file.relative_to(SOURCE)))
    return found


def test_an_import_is_found_wherever_it_stands():
    text = "import os, a.b\nfrom . import c\nfrom goldentool import d\ndef f():\n    from e.g import h"
    assert libraries(ast.walk(ast.parse(text))) == {"a", "e"}


def test_every_imported_package_is_declared(imported):
    declared = names(PROJECT["dependencies"]).union(*map(names, EXTRAS.values()))
    assert {name: files for name, files in imported.items() if name not in declared} == {}


def test_every_declared_package_is_used(imported):
    assert names(PROJECT["dependencies"]).union(*map(names, EXTRAS.values())) - imported.keys() == PROGRAMS


def test_only_the_pytest_plugin_imports_pytest(imported):
    assert {Path(file).parts[1] for file in imported["pytest"]} == {"pytest_plugin"}
