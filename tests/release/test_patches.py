import shutil

import pytest

import goldentool
from goldentool.audit.tags.tag_check import parse_tag_name
from goldentool.core.layout import version_of
from tests.checkout import FIXTURE, RULESET, SOURCE
from tests.release.keys import TAG, next_version, release, request

PATCH_REQUEST = "golden/rulesets/triage/versions/v1.1.yaml"


def listed(repo):
    versions = repo("version", "list", "triage", "--format", "json").json["versions"]
    return [(v["version"], v.get("patch"), v["state"]) for v in versions]


def mend(repo):
    done = repo("version", "new", "triage", "--patch")
    repo("edit", "triage/double-charge", "--tag", "mended", "-m", "a fix for those who stay behind")
    repo.commit()
    return done


def test_a_patch_is_requested_signed_and_run_and_does_not_displace_the_next_version(frozen, keys, tmp_path):
    next_version(frozen)
    assert TAG in frozen.refuses("version", "new", "triage", "--patch")
    # The release line has never heard of the key that signs v2.
    keys.use(frozen, "third")
    frozen("signers", "add", "-m", "joined after v1")
    frozen.commit()
    release(frozen)
    frozen.git("switch", "-qc", "line-1", TAG)
    assert "triage v1.1 is open" in mend(frozen).err
    assert "\nversion: 1\npatch: 1\n" in frozen.read(RULESET)
    assert "v1.1 working" in frozen("status").out
    assert "v1.1" in frozen("log", "triage/double-charge").out
    release(frozen)
    asked = frozen.load(PATCH_REQUEST)
    assert (asked["version"], asked["patch"], asked["previous"]["version"]) == (1, 1, 1)
    assert [change["rationale"] for change in asked["changes"]] == ["a fix for those who stay behind"]
    assert "v1.1 is frozen" in frozen.refuses("edit", "triage/double-charge", "--tag", "x", "-m", "x", code=1)
    frozen("verify", "--base", TAG)
    # As CI judges the push of its tag.
    assert "is a release line" in frozen.notices("--base", "main")
    frozen.set(FIXTURE, tags=["quietly"])
    frozen.commit()
    assert "without a rationale" in frozen.notices("--base", "main", code=1)
    frozen.git("reset", "-q", "--hard", "HEAD~1")

    frozen.git("switch", "-q", "main")
    frozen("verify")
    assert listed(frozen) == [(1, None, "frozen"), (1, 1, "frozen"), (2, None, "active")]
    for name, found in {
        "v1": (1, 0, ()),
        "v1.1": (1, 1, ("mended",)),
        "active": (2, 0, ("billing",)),
    }.items():
        ruleset = goldentool.load_ruleset(f"triage@{name}", frozen.root)
        assert (ruleset.version, ruleset.patch, ruleset.fixtures()[0].tags) == found
    assert "1 passed" in frozen("run", "triage@v1.1").out
    shown = frozen("diff", "triage@v1", "triage@v1.1").out
    assert "mended" in shown and "triage@v1.1" in shown

    server = frozen.bare(tmp_path / "server.git")
    shutil.copy(SOURCE / "hooks/pre-receive", server.root / "hooks")
    frozen.git("push", "-q", server.root, "main", "line-1", "--tags")

    frozen("version", "retire", "triage", "-m", "v2 misroutes refunds")
    assert listed(frozen) == [(1, None, "frozen"), (1, 1, "active"), (2, None, "retired")]
    frozen("version", "retire", "triage", "v1.1", "-m", "so does the fix")
    assert listed(frozen)[:2] == [(1, None, "active"), (1, 1, "retired")]


def test_patches_follow_each_other_and_the_next_version_starts_without_one(signing):
    request(signing)
    mend(signing)
    release(signing)
    assert listed(signing) == [(1, None, "requested"), (1, 1, "active")]
    signing.git("switch", "-qc", "stale", "HEAD~2")
    opened = signing("version", "new", "triage", "--patch").err
    assert "v1.2 is open" in opened and "lacks what v1.1 changed" in opened
    signing.git("switch", "-qf", "main")

    signing.set(RULESET, patch=None)
    assert "names v1, but v1.1 was requested" in signing.notices(code=1)
    signing.git("restore", RULESET)
    signing("version", "new", "triage")
    assert signing.load(RULESET)["version"] == 2 and "patch" not in signing.load(RULESET)
    assert signing.load(PATCH_REQUEST.replace(".yaml", ".tag.yaml"))["patch"] == 1
    signing("verify")


@pytest.mark.parametrize("name", ["v1.0", "v1.01", "v0.1", "v1.", "v1.1.1", "v1.x", "v.1"])
def test_a_version_has_one_spelling(name):
    assert version_of(f"{name}.yaml") is None and parse_tag_name(f"golden/triage/{name}") is None


def test_a_second_retirement_is_no_patch():
    assert str(parse_tag_name(f"{TAG}.retired.2").version) == "1"
    assert str(parse_tag_name(f"{TAG}.2.retired").version) == "1.2"
