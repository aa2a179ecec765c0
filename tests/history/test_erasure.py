import shutil
import subprocess

import pytest

from tests.checkout import SOURCE

MARKER = "zq7marker4x"


def places_with_the_marker(root):
    """Every file, which takes in SQLite's pages, and every git object, packed or unreachable."""
    found = [path for path in root.rglob("*") if path.is_file() and MARKER.encode() in path.read_bytes()]
    for objects in root.rglob("objects"):
        command = ["git", "--git-dir", objects.parent, "cat-file", "--batch-all-objects", "--batch"]
        found += (
            [objects]
            if MARKER.encode() in subprocess.run(command, capture_output=True, check=True).stdout
            else []
        )
    return found


def statuses(checkout, *selectors):
    return {fixture["status"] for fixture in checkout.report(*selectors)["fixtures"]}


@pytest.fixture
def saved(reader, tmp_path):
    """A run with the marker in its document and its reply, saved as reader/case. Gives its id."""
    remote = reader.bare(tmp_path / "vault.git")
    shutil.copy(SOURCE / "hooks/post-receive", remote.root / "hooks")
    reader.set("golden/goldentool.yaml", vault={"remote": str(remote.root)})
    reader.set("golden/rulesets/reader/ruleset.yaml", template=True)
    reader("justify", "-m", "share the vault")
    document = tmp_path / "home" / "letter.txt"
    document.write_text(f"From {MARKER}")
    run = reader("call", "reader", "--input", {"question": "Count"}, "--document", document).out.strip()
    reader("add", "reader/case", "--from-run", run, "-m", "seen in production", "--yes")
    reader.commit()
    return run


def test_erasure_reaches_a_frozen_version_a_second_clone_and_the_remote(reader, saved, tmp_path):
    reader.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "home/key")
    reader.git("config", "gpg.format", "ssh")
    reader.git("config", "user.signingkey", tmp_path / "home/key")
    reader("signers", "add", "-m", "signs")
    reader("request", "reader", "-m", "ready")
    reader.commit()
    reader("activate", "reader")
    reader("new", "copy", "--from", "reader@v1")
    reader.commit()
    assert "goldentool vault push" in reader("hook", "pre-push", "origin").err
    reader("vault", "push")
    assert reader("hook", "pre-push", "origin").err == ""

    second = reader.clone(tmp_path / "second")
    assert "goldentool vault pull" in second.report("reader", code=1)["results"][0]["error"]
    second("vault", "pull")
    assert statuses(second, "reader@v1", "copy") == {"passed"}
    everywhere = [reader.root, second.root, tmp_path / "vault.git"]
    assert all(map(places_with_the_marker, everywhere))

    told = reader("runs", "erase", saved, "-m", "deletion request 7", "--yes").out
    assert "Not reached" in told and "copy/case" in told and "backups" in told
    assert places_with_the_marker(reader.root) == []
    reader.commit()
    reader("vault", "push")
    second("vault", "pull")
    assert [place for root in everywhere for place in places_with_the_marker(root)] == []

    # The second clone has not even fetched the erasure record.
    for clone in (reader, second):
        clone("verify")
        assert statuses(clone, "reader@v1", "copy") == {"erased"}
    assert "was erased" in reader("new", "later", "--from", "reader@v1").err
    assert "was erased" in reader("add", "copy/again", "--from-run", saved, "-m", "x", "--yes", code=1).err
    reader.git("reset", "-q", "--hard")
    reader.git("checkout", "-q", "golden/reader/v1")
    reader("runs", "erase", saved, "-m", "once more", "--yes")
    assert (statuses(reader), reader.git("status", "--porcelain").out) == ({"erased"}, "")


def test_a_stale_clone_cannot_bring_the_content_back(reader, saved, tmp_path):
    reader("vault", "push")
    stale = reader.clone(tmp_path / "stale")
    stale("vault", "pull")
    stale("edit", "reader/case", "--input", {"question": "Tally"}, "-m", "another question")
    stale("record", "reader/case", "--again", "-m", "another question")
    assert len(stale.git("--git-dir", ".git/goldentool/vault.git", "for-each-ref").out.splitlines()) == 2
    reader("runs", "erase", saved, "-m", "deletion request 7", "--yes")
    reader("vault", "push")
    stale("vault", "push")
    reader("vault", "pull")
    assert [
        place for name in ("repo", "stale", "vault.git") for place in places_with_the_marker(tmp_path / name)
    ] == []


def test_a_record_alone_is_honoured_and_an_interrupted_erasure_can_be_repeated(reader, saved, tmp_path):
    state = reader.root / ".git/goldentool"
    shutil.copytree(state, tmp_path / "home/state")
    reader("runs", "erase", saved, "-m", "deletion request 7", "--yes")
    shutil.rmtree(state)
    shutil.copytree(tmp_path / "home/state", state)
    assert statuses(reader) == {"erased"}
    assert MARKER not in reader("runs", "show", saved, "--format", "json").out
    reader("runs", "erase", saved, "-m", "deletion request 7", "--yes")
    assert places_with_the_marker(reader.root) == []
    assert "knows no run" in reader("runs", "erase", "../x", "-m", "why", "--yes", code=2).err
