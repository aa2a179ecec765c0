"""The shape of the source that import-linter does not hold."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

import grimp
import pytest

from goldentool.compare.check import Check
from goldentool.compare.rule import Rule
from goldentool.core.registry import CHECKS, IMPORTERS, RULES, TARGETS
from goldentool.importers.importer import Importer
from goldentool.targets.target import Target
from tests.checkout import SOURCE

TEXTS = {path.relative_to(SOURCE): path.read_text() for path in (SOURCE / "goldentool").rglob("*.py")}


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("goldentool", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(TEXTS)


def test_no_two_classes_share_a_name():
    nodes = (node for text in TEXTS.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as on Debian 12, `re` keeps what a failed last try has read. (?>(?:…)*) is sound."""
    possessive = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+(?!,)")
    assert [path for path, text in TEXTS.items() if possessive.search(text)] == []


def test_no_package_holds_more_than_a_fifth():
    lines = Counter()
    for path, text in TEXTS.items():
        lines[path.parts[1]] += text.count("\n")
    assert max(lines.values()) <= lines.total() / 5


@pytest.mark.parametrize(
    ("registry", "base"), [(RULES, Rule), (CHECKS, Check), (TARGETS, Target), (IMPORTERS, Importer)]
)
def test_each_file_of_a_registry_holds_one_technique_of_its_kind(registry, base):
    assert len({registry.built_in(name, base) for name in registry.names}) == len(registry.names) > 4
