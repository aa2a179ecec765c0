"""Real signing keys, and the steps that the tests of versions share."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.programs import need_program

TAG = "golden/triage/v1"
REQUEST = "golden/rulesets/triage/versions/v1.yaml"
both_kinds = pytest.mark.parametrize("kind", ["ssh", "gpg"], indirect=True)


class Keys:
    """Each GPG key has a keyring of its own, as it would on its owner's machine."""

    def __init__(self, folder):
        self.folder, self.keyrings = Path(folder), []

    def ssh(self, name):
        if not (key := self.folder / name).exists():
            command = "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", f"{name}@signers.org", "-f", key
            subprocess.run(command, check=True)
        return f"{key}.pub"

    def gpg(self, name):
        if not (home := self.folder / f"{name}.gpg").exists():
            need_program("gpg")
            home.mkdir(0o700)
            self.keyrings.append(home)
            command = (
                "gpg",
                "--batch",
                "--passphrase",
                "",
                "--quick-gen-key",
                f"<{name}@signers.org>",
                "ed25519",
            )
            subprocess.run(
                command, env=os.environ | {"GNUPGHOME": str(home)}, check=True, capture_output=True
            )
        return str(home)

    def use(self, repo, name, kind="ssh"):
        repo.git("config", "user.email", f"{name}@signers.org")
        repo.git("config", "gpg.format", "ssh" if kind == "ssh" else "openpgp")
        repo.git("config", "user.signingkey", self.ssh(name) if kind == "ssh" else f"{name}@signers.org")
        if kind == "gpg":
            repo.env["GNUPGHOME"] = self.gpg(name)


def request(repo, ruleset="triage"):
    repo("request", ruleset, "-m", "ready")
    repo.commit()


def release(repo, ruleset="triage"):
    request(repo, ruleset)
    repo("activate", ruleset)


def next_version(repo):
    repo("version", "new", "triage")
    repo("edit", "triage/double-charge", "--tag", "billing", "-m", "group by team")
    repo.commit()


def states(repo, code=0):
    listed = repo("version", "list", "triage", "--format", "json", code=code).json["versions"]
    return [(version["state"], version.get("signer", "").partition("@")[0]) for version in listed]
