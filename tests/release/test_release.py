"""From a request to a frozen version, and on to the next."""

import json
import re

from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET
from tests.release.keys import REQUEST, TAG, both_kinds, next_version, release, request, states
from tests.servers import install_hook, serve


@both_kinds
def test_two_clones_go_from_a_request_through_a_squash_to_the_next_version(signing, keys, kind, tmp_path):
    author, server = signing, serve(signing, tmp_path / "server.git")
    signer = server.clone(tmp_path / "signer")
    keys.use(signer, "second", kind)
    install_hook(signer.root / ".git/hooks", "pre-push")
    author.git("switch", "-qc", "release")
    author("request", "triage", "-m", "ready for March\n#12 is fixed")
    author.commit()
    author.git("push", "-q", "origin", "release")

    signer.git("pull", "-q")
    signer.git("switch", "-q", "release")
    assert "requested, and has no tag" in signer.notices("--base", "origin/main")
    assert f"git push origin {TAG}" in signer("activate", "triage").out
    assert "#12 is fixed" in signer.git("cat-file", "tag", TAG).out
    signer.git("switch", "-q", "main")
    signer.git("merge", "--squash", "release")
    signer.git("commit", "-qm", "squashed")
    signer.git("push", "-q", "origin", "main", ":release")
    assert server.git("tag").out == ""
    signer.git("push", "-q", "origin", TAG)
    signer.git("merge-base", "--is-ancestor", TAG, "main", code=1)

    author.git("switch", "-q", "main")
    author.git("pull", "-q", "--tags")
    assert states(author) == [("active", "second")]
    assert author.notices() == "note: history was not checked; for that, name a base: verify --base REV"
    assert "version new" in author.refuses("edit", FIXTURE, "--tag", "a", "-m", "a", code=1)
    next_version(author)
    request(author)
    author.git("push", "-q")
    author("activate", "triage", "--push")
    assert states(server.clone(tmp_path / "fresh")) == [("frozen", "second"), ("active", "first")]
    evidence = author.load(REQUEST.replace("v1", "v2"))
    assert [change["rationale"] for change in evidence["changes"]] == ["group by team"]
    assert evidence["previous"] == {"version": 1, "tag": server.git("rev-parse", TAG).out.strip()}


def test_the_evidence_lists_results_drift_and_known_failures_and_no_value(signing):
    signing("add", "triage/incident", "--input", TICKET, "--output", {"next_action": "SECRET"}, "-m", "a bug")
    incident = FIXTURE.replace("double-charge", "incident")
    signing.set(incident, known_failure={"reason": "fix is under way", "until": "2999-01-01"})
    assert "without a rationale" in signing.refuses("request", "triage", "-m", "ready", code=1)
    signing.set(RULESET, contract={"output": {"required": ["summary"]}})
    signing("justify", "-m", "known, and a contract")
    signing.commit()
    signing("request", "triage", "-m", "ready", cwd="golden/rulesets/triage")
    evidence = signing.load(REQUEST)
    assert (evidence["gate"], evidence["commit"]) == ("passed", signing.git("rev-parse", "HEAD").out.strip())
    assert evidence["results"]["double-charge"]["status"] == "passed"
    assert evidence["results"]["incident"]["known_failure"].startswith("fix is under way")
    assert evidence["drift"] == {"incident": ["output contract: $.summary is now required"]}
    assert [c["rationale"] for c in evidence["changes"] if c["subject"] == "triage/incident"] == [
        "a bug",
        "known, and a contract",
    ]
    assert "SECRET" not in signing.read(REQUEST)
    assert "v1 requested" in signing("status").out


def test_an_empty_or_failing_version_cannot_be_activated_and_is_not_locked(signing):
    signing("new", "bare")
    assert "no fixtures" in signing.refuses("request", "bare", "-m", "ready")
    signing.git("switch", "-qc", "release")
    signing("edit", FIXTURE, "--output", 0, "-m", "a mistake")
    signing("request", "triage", "-m", "ready", code=1)
    assert signing.load(REQUEST)["results"]["double-charge"]["status"] == "failed"
    signing.commit()
    assert "failing version" in signing.refuses("activate", "triage", code=1)
    signing.replace(REQUEST, "gate: failed", "gate: passed")
    signing.commit()
    assert "does not pass" in signing.refuses("activate", "triage", code=1)
    signing.git("tag", "-sm", "by hand", TAG)
    assert "evidence is empty or failing" in signing.notices(code=1)
    signing.git("tag", "-d", TAG)
    signing.git("reset", "-q", "--hard", "HEAD~1")
    signing("edit", FIXTURE, "--output", ANSWER, "-m", "mended")
    release(signing)


def test_activate_refuses_uncommitted_changes_a_stale_request_and_a_regression(signing):
    signing.write("schema.json", "{}")
    signing.set(RULESET, contract={"output": "/schema.json"})
    signing("justify", "-m", "a contract")
    signing.commit()
    assert "does not request" in signing.refuses("activate", "triage", code=1)
    signing("request", "triage", "-m", "ready")
    assert "uncommitted" in signing.refuses("activate", "triage", code=1)
    signing.commit()
    for path, old, new, cause, by_hand in [
        ("app.py", "refund", "reply", "does not pass", None),
        ("schema.json", "{}", '{"type": "object"}', "stale", "its contract schema.json differs"),
        (FIXTURE, "twice", "two times", "stale", "its content differs from the request"),
    ]:
        signing.replace(path, old, new)
        assert f"uncommitted changes ({path})" in signing.refuses("activate", "triage", code=1)
        signing.commit()
        assert cause in signing.refuses("activate", "triage", code=1)
        if by_hand:
            signing.git("tag", "-sm", "by hand", TAG)
            assert by_hand in signing.notices(code=1)
            signing.git("tag", "-d", TAG)
        signing.git("reset", "-q", "--hard", "HEAD~1")
    assert signing.git("tag").out == ""
    signing("activate", "triage")
    assert "activated already" in signing.refuses("activate", "triage", code=1)


def test_every_command_refuses_a_requested_version_and_names_version_new(signing):
    request(signing)
    signing("new", "other")
    signing("add", "other/a", "--input", 1, "--output", 2, "-m", "a case")
    signing.lines("runs.jsonl", {"id": "a", "input": 1, "output": 2})
    for command in [
        ("add", "triage/new", "--input", 1, "--output", 2),
        ("add", "triage/new", "--input", TICKET, "--call"),
        ("edit", FIXTURE, "--tag", "a"),
        ("edit", "triage"),
        ("mv", "triage/double-charge", "other/b"),
        ("mv", "other/a", "triage/a"),
        ("rm", FIXTURE),
        ("import", "triage", "runs.jsonl"),
        ("record", "triage"),
        ("request", "triage"),
    ]:
        assert "goldentool version new triage" in signing.refuses(*command, "-m", "a reason", code=1)
    signing.replace(FIXTURE, "refund", "reply")
    assert "goldentool version new triage" in signing.refuses("justify", "-m", "a reason", code=1)
    signing.git("rm", "-rqf", "golden/rulesets/triage/fixtures", RULESET)
    assert "goldentool version new triage" in signing.refuses("justify", "-m", "a reason", code=1)


def test_no_hand_edit_gets_round_the_freeze(frozen, guarded):
    def unlock_and_edit():
        frozen.git("rm", "-q", REQUEST)
        frozen("edit", FIXTURE, "--tag", "a", "-m", "a reason")

    def edit_as_v2_and_turn_back():
        frozen.set(RULESET, version=2)
        frozen("edit", FIXTURE, "--tag", "a", "-m", "a reason")
        frozen.set(RULESET, version=1)

    for change, cause in [
        (edit_as_v2_and_turn_back, "goldentool version new triage"),
        (lambda: frozen.write("golden/rulesets/triage/prompt.md", "new"), "is frozen"),
        (lambda: frozen.git("rm", "-rq", "golden/rulesets/triage/fixtures", RULESET), "is frozen"),
        (unlock_and_edit, "activation request has reached the main branch"),
        (lambda: frozen.replace(REQUEST, "gate: passed", "gate: failed"), "was rewritten"),
    ]:
        change()
        assert cause in frozen.commit(code=1).text
        frozen.commit("--no-verify")
        assert cause in frozen("verify", "--base", "HEAD~1", code=1).out
        frozen.git("reset", "-q", "--hard", "HEAD~1")
    frozen.write(FIXTURE, "# a comment is no change\n" + frozen.read(FIXTURE))
    frozen.commit()
    frozen("version", "new", "triage")
    frozen.git("rm", "-rqf", "golden/rulesets/triage/fixtures", RULESET)
    frozen("justify", "-m", "the feature is gone")
    frozen.commit()
    frozen("verify", "--base", "HEAD~1")


def test_a_branch_cut_before_the_request_cannot_change_the_version(signing, tmp_path):
    signing.git("switch", "-qc", "early")
    signing("add", "triage/late", "--input", 1, "--output", 2, "-m", "a case")
    signing.commit()
    signing.git("switch", "-q", "main")
    request(signing)
    serve(signing, tmp_path / "server.git")
    signing.git("switch", "-q", "early")
    assert "triage v1 is frozen" in signing.notices("--base", "main", code=1)
    signing.git("merge", "--no-edit", "main")
    assert "triage v1 is frozen" in signing.git("push", "origin", "early:main", code=1).err
    signing("version", "new", "triage")
    signing.commit()
    signing.git("push", "origin", "early:main")


def test_a_frozen_version_that_was_damaged_on_main_can_be_put_back(frozen):
    frozen.replace(FIXTURE, "refund", "reply")
    frozen.commit()
    assert "its content differs" in frozen.notices(code=1)
    frozen.git("switch", "-qc", "repair")
    frozen.replace(FIXTURE, "reply", "refund")
    frozen("justify", "-m", "undo the damage")
    frozen.commit()
    frozen("verify", "--base", "main")
    frozen("verify")


def test_a_request_is_withdrawn_only_before_it_reaches_main(signing):
    signing("init")
    assert "still open" in signing.refuses("version", "new", "triage")
    signing.git("switch", "-qc", "release")
    request(signing)
    signing("version", "withdraw", "triage")
    signing("edit", FIXTURE, "--tag", "a", "-m", "one more thing")
    request(signing)
    signing.git("branch", "-f", "main")
    assert "goldentool version new" in signing.refuses("version", "withdraw", "triage", code=1)
    signing("version", "new", "triage")
    assert states(signing) == [("requested", ""), ("working", "")]


def test_a_version_tagged_on_an_abandoned_branch_does_not_block_the_next(signing):
    signing.git("switch", "-qc", "abandoned")
    release(signing)
    signing.git("switch", "-q", "main")
    assert "activated, but its request is not merged here" in signing.notices()
    assert "tagged already" in signing.refuses("request", "triage", "-m", "ready", code=1)
    next_version(signing)
    release(signing)
    assert states(signing) == [("frozen", "first"), ("active", "first")]


def test_a_frozen_version_is_read_from_its_tag_and_retiring_rolls_back(frozen):
    frozen("version", "new", "triage")
    frozen.replace("app.py", "refund", "reply")
    frozen("edit", FIXTURE, "--output", ANSWER | {"next_action": "reply"}, "-m", "policy")
    frozen.commit()
    before = frozen.files()
    frozen("run", "triage")
    (finding,) = frozen.report("triage@active", code=1)["results"][0]["findings"]
    assert (finding["expected"], finding["actual"]) == ("refund", "reply")
    assert "refund" in frozen("show", "triage@v1/double-charge").out
    assert len(frozen.entries("triage@v1/double-charge")) == 1
    assert frozen.files() == before
    assert "no tag golden/triage/v2" in frozen.refuses("run", "triage@v2")
    assert "frozen" in frozen.refuses("rm", "triage@v1/double-charge", "-m", "a", code=1)
    release(frozen)
    assert "reply" in frozen("show", "triage@active/double-charge").out

    tag = frozen.git("rev-parse", "golden/triage/v2").out.strip()
    frozen.git("tag", "-d", "golden/triage/v2")
    assert "golden/triage/v2 is missing" in frozen.refuses("run", "triage@active")
    frozen.git("update-ref", "refs/tags/golden/triage/v2", tag)
    frozen.git("tag", "-am", "unsigned", "golden/triage/v2.retired")
    assert "retirement" in frozen.refuses("run", "triage@active")
    frozen.git("tag", "-d", "golden/triage/v2.retired")

    assert re.search(r"git push origin \S+v2.retired", frozen("version", "retire", "triage", "-m", "bad").out)
    assert states(frozen) == [("active", "first"), ("retired", "first")]
    assert "refund" in json.dumps(frozen("show", "triage@active/double-charge", "--format", "json").json)
    frozen("run", "triage@v2")
    frozen("verify")
