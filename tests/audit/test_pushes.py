"""pre-push and pre-receive, on real pushes."""

import pytest

from tests.checkout import FIXTURE
from tests.servers import install_hook, serve


@pytest.fixture(params=["pre-push", "pre-receive"])
def server(triage, tmp_path, request):
    if request.param == "pre-push":
        install_hook(triage.root / ".git/hooks", "pre-push")
    return serve(triage, tmp_path / "server.git", guarded=request.param == "pre-receive")


def test_a_commit_that_skipped_the_hook_is_stopped_whichever_ref_it_is_on(triage, server):
    triage.git("switch", "-qc", "a-good")
    triage("add", "triage/other", "--input", 1, "--output", 2, "-m", "another case")
    triage.commit()
    triage.git("switch", "-qc", "z-bad", "main")
    triage.replace(FIXTURE, "refund", "reply")
    triage.commit("--no-verify")
    before = server.git("for-each-ref").out
    said = triage.git("push", "origin", "a-good", "z-bad", code=1).err
    assert f"refs/heads/z-bad: {FIXTURE} changed without a rationale" in said
    assert "refs/heads/a-good:" not in said
    assert "refs/heads/main:" in triage.git("push", "origin", "z-bad:main", code=1).err
    assert server.git("for-each-ref").out == before
    triage.follow(said)
    triage.commit()
    triage.git("push", "origin", "a-good", "z-bad", "z-bad:main")
    triage.git("push", "origin", ":a-good")


def test_main_cannot_be_wound_back_past_an_entry(triage, server):
    said = triage.git("push", "--force", "origin", "main~1:main", code=1).err
    assert "was deleted, but this audit entry has reached the main branch" in said


def test_a_branch_cannot_name_itself_the_main_branch(triage, server):
    triage.set("golden/goldentool.yaml", main_branch="topic")
    triage("justify", "-m", "rename")
    triage.git("rm", "-rq", FIXTURE, "golden/rulesets/triage/audit/double-charge")
    triage.commit()
    for destination in ("topic", "main"):
        said = triage.git("push", "origin", f"main:refs/heads/{destination}", code=1).err
        assert "was deleted, but this audit entry" in said


def test_the_first_push_to_an_empty_server_is_judged_whole(triage, tmp_path):
    server = triage.bare(tmp_path / "server.git")
    install_hook(server.root / "hooks", "pre-receive")
    triage.replace(FIXTURE, "refund", "reply")
    triage.commit()
    assert "changed without a rationale" in triage.git("push", server.root, "main", code=1).err
    triage.git("push", server.root, "main~1:refs/heads/main")
