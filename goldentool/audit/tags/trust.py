"""Who may sign. It is read from outside the change that is judged, or a change could admit its own signer."""

from contextlib import suppress
from typing import NamedTuple

from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.versions import FormerSigner, FormerSigners
from goldentool.git.signatures import Signer, gpg_signer, kind_of, ssh_signer
from goldentool.git.snapshot import Tree
from goldentool.git.tags import Tag
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch
from goldentool.store.yaml.reading import decode


class BadSignature(Refused):
    """Another signer's countersignature mends this."""


class Trust(NamedTuple):
    """`commit` is where it was read from."""

    ssh: str
    gpg: str
    former: list[FormerSigner]
    commit: str | None = None

    @classmethod
    def of(cls, suite: Suite) -> "Trust":
        paths = layout.ALLOWED_SSH, layout.ALLOWED_GPG
        ssh, gpg = (suite.text(path) if suite.snapshot.read(path) else "" for path in paths)
        former = suite.load_optional(layout.FORMER_SIGNERS, FormerSigners) or FormerSigners()
        commit = suite.snapshot.name if isinstance(suite.snapshot, Tree) else None
        return cls(ssh, gpg, former.signers, commit)

    @property
    def is_empty(self) -> bool:
        return not (self.ssh.strip() or self.gpg.strip() or self.former)

    def replaced_by(self, files: list[bytes]) -> "Trust":
        """Only these keys count. Revocations still hold, and retirements where a file has the key."""
        text = "\n".join(decode(data, "--signers") for data in files).replace("\r\n", "\n")
        former = [key for key in self.former if key.state == "revoked" or key.key.strip() in text]
        return Trust(text, text, former, self.commit)

    def signer(self, tag: Tag) -> Signer:
        if not tag.signature:
            raise BadSignature("it is not signed")
        kind = "ssh" if b"SSH SIGNATURE" in tag.signature.partition(b"\n")[0] else "gpg"

        def check(ssh: str, gpg: str, is_former: bool = False) -> Signer | None:
            if kind == "ssh":
                return ssh_signer(tag.payload, tag.signature, ssh)
            return gpg_signer(tag.payload, tag.signature, gpg, is_former)

        allowed = check(self.ssh, self.gpg)
        for key in sorted(self.former, key=lambda key: key.state != "revoked"):
            if kind_of(key.fingerprint) != kind:
                continue
            signer = allowed or check(f"former {key.key}\n", key.key, True)
            if signer and signer.fingerprint == key.fingerprint:
                if key.state == "revoked":
                    raise BadSignature(f"it was signed by {key.principal}, whose key is revoked")
                if tag.oid not in key.tags:
                    raise BadSignature(f"it was signed by {key.principal} after that key was retired")
                return Signer(key.principal, key.fingerprint)
        if allowed:
            return allowed
        raise BadSignature("its signature is not a valid one by an allowed signer")


def main_suite(project: Project) -> Suite:
    """The main branch, or HEAD in a clone that does not have it."""
    head = project.head()
    tips = project.repo.branch_tips(main_branch([head]))
    return project.at(tips[0]) if tips else head


def trusted(project: Project) -> Trust:
    return Trust.of(main_suite(project))


def trusted_for_branch(project: Project, head: Suite, base: Suite) -> Trust:
    """The base's signers. A release line was cut long ago, so there the main branch says who they are now."""
    with suppress(GoldenError):  # The guard reports a bad file.
        if any(head.ruleset(name).patch for name in head.ruleset_names()):
            tips = project.repo.branch_tips(main_branch([base]))
            if tips and not project.repo.is_ancestor(project.repo.require_commit("HEAD"), tips[0]):
                return Trust.of(project.at(tips[0]))
    return Trust.of(base)
