import pytest

from goldentool.store.project import Project

PLACES = [
    ("golden",),
    ("golden/rulesets/a", "golden/rulesets/a/x/1.yaml"),
    ("golden/rulesets/a.b/new\nline é", "golden/absent"),
    ("golden/rulesets", "outside.txt"),
]


@pytest.mark.parametrize("padding", [0, 400], ids=["small", "large"])
def test_a_tree_of_any_size_is_listed_as_git_lists_it(project, padding):
    for name in ("a/x/1.yaml", "ab/1.yaml", "a.b/new\nline é", "a file", *(f"z/{n}" for n in range(padding))):
        project.write(f"golden/rulesets/{name}", "1")
    project.write("outside.txt", "1")
    project.git("add", "-A")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},golden/rulesets/module")
    project.git("commit", "-qm", "change")
    tree = Project(str(project.root)).head().snapshot

    def listed(option, *places):
        return project.git("ls-tree", "-z", "--name-only", option, "HEAD", *places).out.split("\0")[:-1]

    assert tree.is_small == (not padding)
    for places in PLACES:
        assert tree.files(*places) == listed("-r", *places)
    for parent in ("golden/rulesets", "golden/rulesets/a", "golden/rulesets/a file", "golden/absent"):
        assert [f"{parent}/{name}" for name in tree.folders(parent)] == listed("-d", f"{parent}/")
        assert [f"{parent}/{name}" for name in tree.names(parent)] == listed("--full-tree", f"{parent}/")
