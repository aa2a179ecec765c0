"""What GitPython would get wrong if it were left to itself, each in a real repository."""

import shutil

import pytest

from goldentool.core.errors import GoldenError
from goldentool.git.repo import Repo
from goldentool.git.vault import Vault
from goldentool.store.project import Project
from tests.checkout import ANSWER, FIXTURE, TICKET, Checkout

TAG = "golden/triage/v1"
EDIT = "edit", "triage/double-charge", "--tag", "billing", "-m", "group by team"


def staged(checkout, **options):
    return checkout.git("diff", "--cached", "--name-only", **options).out.splitlines()


def allow_a_key(checkout):
    key = checkout.root / ".git" / "key"
    checkout.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    checkout.git("config", "gpg.format", "ssh")
    checkout.git("config", "user.signingkey", key)
    checkout("signers", "add", "-m", "may activate")


def request(checkout, rationale="ready"):
    allow_a_key(checkout)
    checkout("request", "triage", "-m", rationale)
    checkout.commit()


def seal_a_run(checkout):
    checkout.lines(".git/trace.jsonl", {"input": TICKET, "output": ANSWER})
    run = checkout("runs", "import", "triage", ".git/trace.jsonl").out.strip()
    checkout("add", "triage/sealed", "--from-run", run, "--sealed", "--yes", "-m", "seen in production")
    return run


def test_a_sha256_repository_stages_signs_pushes_adopts_and_keeps_a_vault(triage, tmp_path):
    shutil.rmtree(triage.root / ".git")
    triage.env["GIT_DEFAULT_HASH"] = "sha256"
    triage.git("init", "-q")
    triage.commit()
    assert len(triage.git("rev-parse", "HEAD").out.strip()) == 64
    triage(*EDIT)
    assert FIXTURE in staged(triage)
    triage.set("golden/rulesets/triage/ruleset.yaml", template=True)
    triage("justify", "-m", "others may adopt it")
    request(triage)
    server = triage.bare(tmp_path / "server")
    triage.git("remote", "add", "origin", server.root)
    triage.git("push", "-q", "origin", "main")
    triage("activate", "triage", "--push")
    assert server.git("tag").out == f"{TAG}\n"
    triage("new", "copy", "--from", "triage@v1", "--repo", server.root)
    triage("version", "new", "triage")
    run = seal_a_run(triage)
    triage.git("init", "-q", "--bare", "--object-format=sha1", tmp_path / "vault")
    assert "Pushed 1 item" in triage("vault", "push", tmp_path / "vault").text
    triage("run", "triage/sealed", "copy")
    assert "1 item in the vault" in triage("runs", "erase", run, "--yes", "-m", "asked to").text
    triage("verify")


@pytest.mark.parametrize(
    "command",
    [
        "update-index --index-version 4",
        "update-index --split-index",
        "sparse-checkout set --sparse-index golden",
    ],
)
def test_any_format_of_index_is_staged_into(triage, command):
    triage.write("elsewhere/file", "kept")
    triage.commit()
    triage.git(*command.split())
    triage(*EDIT)
    assert [path.split("/")[3] for path in staged(triage)] == ["audit", "fixtures"]


def test_the_index_that_the_environment_names_is_the_one_staged_into(triage):
    other = {"GIT_INDEX_FILE": str(shutil.copy(triage.root / ".git/index", triage.root / ".git/other"))}
    triage(*EDIT, env=other)
    assert FIXTURE in staged(triage, env=other)
    assert staged(triage) == []


def test_a_dollar_in_the_repositorys_path_is_not_expanded(triage, tmp_path):
    moved = Checkout(shutil.move(triage.root, tmp_path / "$HOME"), triage.env)
    moved(*EDIT, cwd="golden")
    assert FIXTURE in staged(moved)


def test_configuration_is_read_as_git_reads_it(triage):
    given = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": "mine"}
    assert "Add these lines in mine:" in triage("init", env=given).text


def test_a_hooks_variables_reach_neither_the_vault_nor_its_remote(triage, tmp_path):
    remote, git_dir = triage.bare(tmp_path / "vault"), triage.root / ".git"
    triage.env |= {
        "GIT_DIR": str(git_dir),
        "GIT_WORK_TREE": str(triage.root),
        "GIT_OBJECT_DIRECTORY": str(git_dir / "objects"),
    }
    seal_a_run(triage)
    triage("vault", "push", remote.root)
    (commit,) = remote.git("for-each-ref", "--format=%(objectname)").out.split()
    remote.git("--git-dir", git_dir / "goldentool/vault.git", "cat-file", "-e", commit)
    triage.git("cat-file", "-e", commit, code=1)


def test_the_vault_reaches_a_remote_through_a_remote_helper(triage, tmp_path):
    remote = triage.bare(tmp_path / "vault")
    helper = triage.write(".git/bin/git-remote-shelf", '#!/bin/sh\nexec git remote-ext "$1" "git %s $2"\n')
    helper.chmod(0o755)
    triage.env["PATH"] += f":{helper.parent}"
    run = seal_a_run(triage)
    triage("vault", "push", f"shelf::{remote.root}")
    assert remote.git("for-each-ref", "--format=%(refname)").out == f"refs/runs/{run}\n"


def test_the_users_own_hook_keeps_its_environment_and_its_say(triage, tmp_path):
    request(triage)
    triage.git("remote", "add", "origin", triage.bare(tmp_path / "server").root)
    script = '#!/bin/sh\necho "not today [$LC_ALL$LANGUAGE$GIT_LITERAL_PATHSPECS]" >&2\nexit 1\n'
    triage.write(".git/hooks/pre-push", script).chmod(0o755)
    triage.env = {name: value for name, value in triage.env.items() if name not in ("LC_ALL", "LANGUAGE")}
    assert "git push failed: not today []" in triage("activate", "triage", "--push", code=2).err


def test_a_tags_message_is_kept_whole(triage):
    request(triage, "#12 est prêt\n\n# so is this")
    triage("activate", "triage")
    assert "\n\n#12 est prêt\n\n# so is this\n\nContent: " in triage.git("cat-file", "tag", TAG).out


@pytest.mark.parametrize("data", [b"ends in a newline\n", b"\n\n", b"", b"\xff\r\n\0"])
def test_the_vault_keeps_every_byte(tmp_path, data):
    digests = Vault(str(tmp_path)).put(["run"], {"part": data}, first=True)
    assert Vault(str(tmp_path)).get("run", digests["part"]) == data


def test_a_replaced_object_is_seen_as_it_is(triage):
    real, other = (triage.git("rev-parse", f"HEAD:{path}").out.strip() for path in (FIXTURE, "app.py"))
    triage.git("replace", real, other)
    assert triage.git("cat-file", "blob", real).out == triage.read("app.py")
    project = Project(str(triage.root), triage.env)
    assert project.repo.git.cat_file("blob", real) + "\n" == triage.read(FIXTURE)
    assert project.head().text(FIXTURE) == triage.read(FIXTURE)


def test_a_failure_names_the_command_and_gives_gits_reason(triage):
    with pytest.raises(GoldenError, match=r"^git tag failed: .*absent"):
        Repo(str(triage.root), triage.env).git(c="a.b=c").tag("absent", delete=True)


def test_reading_and_the_hooks_do_not_import_gitpython(triage):
    listing = "atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    warm_up = f"import atexit, sys, pydantic.main, typer; {listing}"

    def loaded(*args, **options):
        return triage.fork(warm_up, "goldentool", *args, **options).err.splitlines()[-1].split()

    request(triage)
    triage("activate", "triage")
    triage("version", "new", "triage")
    seal_a_run(triage)
    triage.commit()
    assert "git" in loaded(*EDIT)
    head = triage.git("rev-parse", "HEAD").out.strip()
    for command in ("run", "list", "verify", "diff", "status", "hook pre-commit"):
        assert "git" not in loaded(*command.split()), command
    assert "git" not in loaded("hook", "pre-push", input=f"HEAD {head} refs/heads/topic {'0' * 40}\n")
    assert "git" not in loaded("hook", "pre-receive", input=f"{'0' * 40} {head} refs/heads/topic\n")
