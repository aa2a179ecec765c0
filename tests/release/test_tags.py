"""Tags that git itself would accept, and that do not hold."""

import re
from pathlib import Path

import pytest

from tests.checkout import FIXTURE
from tests.release.keys import TAG, both_kinds, next_version, release, request, states
from tests.servers import install_hook, serve

SIGNERS, CONFIG = "golden/allowed_signers", "golden/goldentool.yaml"
NOT_ALLOWED = "not a valid one by an allowed signer"


def git_trusts(repo, allowed=SIGNERS):
    repo.git("config", "gpg.ssh.allowedSignersFile", repo.root / allowed)


def test_someone_with_no_key_is_told_commands_that_work(triage):
    request(triage)
    assert "ssh-keygen" in triage.refuses("activate", "triage", code=1)
    commands = re.findall(
        r"(?m)^ +((?:ssh-keygen|git|goldentool) .*)", triage.refuses("signers", "add", "-m", "a")
    )
    assert len(commands) == 4
    commands[-1] = commands[-1].replace("why this person may activate", "release manager")
    triage.sh("sh", "-ec", "\n".join(["mkdir ~/.ssh", commands[0] + " -N ''", *commands[1:]]))
    triage.commit()
    triage("activate", "triage")
    assert states(triage) == [("active", "author")]


def test_a_missing_key_or_one_that_is_not_allowed_leaves_no_tag(signing, keys):
    request(signing)
    signing.git("config", "user.signingkey", "/absent/key.pub")
    assert "ssh-keygen" in signing.refuses("activate", "triage")
    for kind in ("ssh", "gpg"):
        keys.use(signing, "stranger", kind)
        assert NOT_ALLOWED in signing.refuses("activate", "triage", code=1)
    assert signing.git("tag").out == ""


def test_signers_are_added_from_public_keys_only_and_once(signing, keys):
    assert "private key" in signing.refuses("signers", "add", keys.ssh("third")[:-4], "-m", "a")
    assert "allowed already" in signing.refuses("signers", "add", keys.ssh("first"), "-m", "a")
    assert "not one SSH public key" in signing.refuses("signers", "add", "app.py", "-m", "a")
    assert "warning" not in signing("signers", "add", keys.ssh("third"), "-m", "a third").err
    listed = signing("signers", "list", "--format", "json").json["signers"]
    assert [key["principal"].partition("@")[0] for key in listed] == ["second", "first", "third"]


@both_kinds
def test_the_signer_of_a_tag_made_by_hand_comes_from_the_key_and_not_the_tagger(signing, keys, kind):
    request(signing)
    keys.use(signing, "stranger", kind)
    signing.git("tag", "-sm", "by hand", TAG, env={"GIT_COMMITTER_EMAIL": "first@signers.org"})
    git_trusts(signing)
    assert "Good" in signing.git("verify-tag", TAG, code=0 if kind == "gpg" else 1).err
    assert NOT_ALLOWED in signing.notices(code=1)
    keys.use(signing, "second", kind)
    signing.git("tag", "-fsm", "by hand", TAG, env={"GIT_COMMITTER_EMAIL": "first@signers.org"})
    assert states(signing) == [("active", "second")]


@both_kinds
def test_a_tag_whose_signed_text_was_altered_does_not_hold(frozen):
    altered = frozen.git("cat-file", "tag", TAG).out.replace("ready", "steady")
    frozen.git("update-ref", f"refs/tags/{TAG}", frozen.git("mktag", input=altered).out.strip())
    assert NOT_ALLOWED in frozen.notices(code=1)


def test_unsigned_renamed_and_moved_tags_are_rejected_and_a_missing_one_is_no_verdict(frozen):
    next_version(frozen)
    good, commit = frozen.git("rev-parse", TAG, f"{TAG}^{{}}").out.split()
    git_trusts(frozen)
    for command, cause, code in [
        (("tag", "-fam", "unsigned", TAG, commit), "it was moved", 1),
        (("tag", "-fsm", "again", TAG, commit), "it was moved", 1),
        (("tag", "-f", TAG, commit), "lightweight", 2),
        (("tag", "-d", TAG), "is missing", 2),
    ]:
        frozen.git(*command)
        assert cause in frozen.notices(code=code)
        assert cause in frozen.notices("--base", "HEAD~1", code=code)
        assert cause in frozen.refuses("run", "triage@active")
        assert cause in frozen.refuses("request", "triage", "-m", "ready")
        frozen.git("update-ref", f"refs/tags/{TAG}", good)
    for name in ("golden/triage/v2", "golden/triage/final"):
        frozen.git("update-ref", f"refs/tags/{name}", good)
        frozen.git("verify-tag", name)
        assert "renamed" in frozen.notices(code=1)
        frozen.git("tag", "-d", name)
    frozen("verify")


def test_an_unsigned_tag_is_not_countersigned(signing):
    request(signing)
    signing.git("tag", "-am", "unsigned", TAG)
    assert "it is not signed" in signing.notices(code=1)
    assert f"git tag -d {TAG}" in signing.refuses("activate", "triage", code=1)
    signing.git("tag", "-sm", "by hand", f"{TAG}.countersigned")
    assert "it is not signed" in signing.notices(code=1)


def test_a_backdated_tag_does_not_revive_an_expired_key(signing):
    signing.replace(SIGNERS, 'namespaces="git"', 'namespaces="git",valid-before="20200101"')
    signing("justify", "-m", "the keys expire")
    request(signing)
    signing.git("tag", "-sm", "backdated", TAG, env={"GIT_COMMITTER_DATE": "2019-01-01T00:00:00Z"})
    git_trusts(signing)
    signing.git("verify-tag", TAG)
    assert NOT_ALLOWED in signing.notices(code=1)


def test_git_replace_cannot_swap_what_a_tag_froze(frozen):
    frozen("version", "new", "triage")
    frozen("edit", FIXTURE, "--output", '"swapped"', "-m", "policy")
    frozen.commit()
    frozen.git("replace", *frozen.git("rev-parse", f"{TAG}:{FIXTURE}", f"HEAD:{FIXTURE}").out.split())
    assert "swapped" in frozen.git("show", f"{TAG}:{FIXTURE}").out
    assert "swapped" not in frozen("show", "triage@v1/double-charge").out


def test_a_change_cannot_admit_its_own_signer(signing, keys, tmp_path):
    serve(signing, tmp_path / "server.git")
    signing.git("switch", "-qc", "topic")
    keys.use(signing, "stranger")
    signing("signers", "add", "-m", "myself")
    request(signing)
    signing.git("update-ref", "refs/remotes/fork/main", "topic")
    assert "has reached main" in signing.refuses("activate", "triage", code=1)
    signing.git("tag", "-sm", "by hand", TAG)
    assert NOT_ALLOWED in signing.notices("--base", "main", code=1)
    assert NOT_ALLOWED in signing.git("push", "origin", "topic:main", TAG, code=1).err
    named = signing.write(tmp_path / "signers", f"ci@signers.org {Path(keys.ssh('stranger')).read_text()}")
    signing("verify", "--base", "main", "--signers", named)
    signing("verify", "--signers", tmp_path / "absent", code=2)


@both_kinds
def test_a_retired_keys_tags_stand_and_it_signs_no_more_whatever_the_date(frozen, keys, kind):
    keys.use(frozen, "second", kind)
    assert f"{TAG} stays valid" in frozen("signers", "retire", "first@signers.org", "-m", "left").err
    next_version(frozen)
    request(frozen)
    assert states(frozen) == [("active", "first"), ("requested", "")]
    keys.use(frozen, "first", kind)
    assert "after that key was retired" in frozen.refuses("activate", "triage", code=1)
    frozen.git("tag", "-sm", "old", "golden/triage/v2", env={"GIT_COMMITTER_DATE": "2019-01-01T00:00:00Z"})
    assert "after that key was retired" in frozen.notices(code=1)


@both_kinds
def test_a_revoked_keys_tags_need_a_countersignature(frozen, keys, kind, tmp_path):
    frozen.git("config", "gpg.ssh.revocationFile", tmp_path / "absent")
    keys.use(frozen, "second", kind)
    assert "activate triage@v1" in frozen("signers", "revoke", "first@signers.org", "-m", "stolen").err
    frozen.commit()
    assert "whose key is revoked" in frozen.notices(code=1)
    assert "whose key is revoked" in frozen.refuses("run", "triage@active")
    keys.use(frozen, "first", kind)
    assert "revoked already" in frozen.refuses("signers", "add", "-m", "back")
    assert "whose key is revoked" in frozen.refuses("activate", "triage@v1", code=1)
    keys.use(frozen, "second", kind)
    frozen.replace("app.py", "refund", "reply")
    frozen.commit()
    assert "does not pass" in frozen.refuses("activate", "triage@v1", code=1)
    frozen.git("revert", "--no-edit", "HEAD")
    frozen("activate", "triage@v1")
    assert states(frozen) == [("active", "second")]
    serve(frozen, tmp_path / "server.git")
    assert "whose key is revoked" in frozen.git("push", "origin", TAG, code=1).err
    frozen.git("push", "origin", "--tags")


def test_a_version_signed_with_a_stolen_key_is_retired_without_being_endorsed(signing, keys):
    keys.use(signing, "second")
    release(signing)
    next_version(signing)
    keys.use(signing, "first")
    release(signing)
    keys.use(signing, "second")
    signing("signers", "revoke", keys.ssh("first"), "-m", "stolen")
    signing.commit()
    signing("version", "retire", "triage", "v2", "-m", "not ours")
    assert states(signing) == [("active", "second"), ("retired", "")]
    assert "does not hold" in signing.refuses("show", "triage@v2")
    signing("verify")


def test_a_key_that_is_just_removed_invalidates_its_tags(frozen):
    frozen.write(SIGNERS, frozen.read(SIGNERS).splitlines()[0])
    frozen("justify", "-m", "removed by hand")
    frozen.commit()
    assert NOT_ALLOWED in frozen.notices(code=1)


def test_different_signer_binds_from_when_it_is_set_and_a_side_commit_cannot_lift_it(frozen, keys):
    frozen.set(CONFIG, activation={"different_signer": True})
    frozen("justify", "-m", "four eyes")
    next_version(frozen)
    request(frozen)
    frozen("verify")
    assert "both requested and signed" in frozen.refuses("activate", "triage", code=1)
    frozen.git("switch", "-qc", "side")
    frozen.set(CONFIG, activation=None)
    frozen("justify", "-m", "two eyes")
    frozen.commit()
    assert "both requested and signed" in frozen.refuses("activate", "triage", code=1)
    frozen.git("switch", "-q", "main")
    keys.use(frozen, "second")
    frozen("activate", "triage")
    assert states(frozen) == [("frozen", "first"), ("active", "second")]


def test_a_clone_without_the_real_tags_gets_the_fetch_command_that_works(frozen, tmp_path):
    frozen.git("commit", "-qm", "later", "--allow-empty")
    shallow = frozen.clone(tmp_path / "shallow", "--depth", "1")
    untagged = frozen.clone(tmp_path / "untagged", "--no-tags")
    action = frozen.clone(tmp_path / "action")
    action.git("tag", "-f", TAG, f"{TAG}^{{}}")
    for clone in (shallow, untagged, action):
        assert "version new" in clone.refuses("rm", FIXTURE, "-m", "a", code=1)
        clone.sh("sh", "-c", re.search(r"fix: (.*)", clone("verify", code=2).out)[1])
        assert states(clone) == [("active", "first")]


@pytest.mark.parametrize("hook", ["pre-push", "pre-receive"])
def test_a_push_neither_brings_a_bad_tag_nor_moves_or_deletes_a_good_one(frozen, tmp_path, hook):
    server = serve(frozen, tmp_path / "server.git", guarded=hook == "pre-receive")
    if hook == "pre-push":
        install_hook(frozen.root / ".git/hooks", hook)
    frozen.git("tag", "-am", "unsigned", f"{TAG}.retired")
    said = frozen.git(
        "push", "origin", TAG, f"{TAG}.retired", f"{TAG}:refs/tags/golden/triage/v2", code=1
    ).err
    assert "it is not signed" in said
    assert "it was renamed" in said
    frozen.git("tag", "release-1")
    frozen.git("push", "origin", TAG, "release-1")
    good = server.git("rev-parse", TAG).out
    frozen.git("tag", "-fsm", "again", TAG)
    for refspec in (f"+{TAG}", f":{TAG}"):
        assert "never moved or deleted" in frozen.git("push", "origin", ":release-1", refspec, code=1).err
    assert server.git("rev-parse", TAG).out == good
