"""Checking a signature against given keys, and no others.

`git verify-tag` will not do: it accepts any key in the GPG keyring, and takes a tag's date on trust.
"""

import base64
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from goldentool.core.errors import GoldenError

KeyKind: TypeAlias = Literal["ssh", "gpg"]
_ARMOUR = re.compile(r"-----BEGIN PGP PUBLIC KEY BLOCK-----.*?-----END PGP PUBLIC KEY BLOCK-----", re.DOTALL)
_SSH_KEY = re.compile(
    r"(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+) "
    r"(AAAA(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)(?!\S)"
)


class Signer(NamedTuple):
    principal: str
    fingerprint: str


def kind_of(fingerprint: str) -> KeyKind:
    return "ssh" if fingerprint.startswith("SHA256:") else "gpg"


def address_of(person: str) -> str:
    return person.rpartition("<")[2].rstrip(">")


def _run(*argv: str, input: bytes = b"") -> tuple[bool, str]:
    try:
        done = subprocess.run(argv, input=input, capture_output=True)
    except FileNotFoundError:
        raise GoldenError(f"cannot check a signature: {argv[0]} is not installed") from None
    return done.returncode == 0, done.stdout.decode(errors="replace")


def ssh_signer(payload: bytes, signature: bytes, allowed: str) -> Signer | None:
    """A key's validity is judged at the present time, and not at the time that the tag claims."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "allowed").write_text(allowed, encoding="utf-8")
        Path(folder, "signature").write_bytes(signature)
        files = "-f", f"{folder}/allowed", "-s", f"{folder}/signature"
        found, principals = _run("ssh-keygen", "-Y", "find-principals", *files)
        for principal in principals.splitlines() if found else ():
            verify = "-Y", "verify", "-n", "git", "-I", principal
            good, said = _run("ssh-keygen", *verify, *files, input=payload)
            if good:
                return Signer(",".join(principals.splitlines()), said.split()[-1])
    return None


def gpg_signer(payload: bytes, signature: bytes, allowed: str, may_be_expired: bool = False) -> Signer | None:
    """`allowed` holds armoured public keys, or fingerprints of keys in the user's own keyring."""
    blocks = _ARMOUR.findall(allowed)
    listed = set(re.findall(r"(?m)^\s*([0-9A-F]{40,64})\b", _ARMOUR.sub("", allowed).upper()))
    with tempfile.TemporaryDirectory() as home:
        Path(home, "signature").write_bytes(signature)
        isolated = "gpg", "--batch", "--no-autostart", "--homedir", home
        _run(*isolated, "--import", input="\n".join(blocks).encode())
        for gpg in (isolated, ("gpg", "--batch")) if listed else (isolated,):
            verify = "--no-auto-key-retrieve", "--status-fd", "1", "--verify", f"{home}/signature", "-"
            status = _run(*gpg, *verify, input=payload)[1]
            good = re.search(rf"(?m)^\[GNUPG:\] (?:GOODSIG{'|EXPKEYSIG' * may_be_expired}) \S+ (.*)$", status)
            valid = re.search(r"(?m)^\[GNUPG:\] VALIDSIG .* (\w+)$", status)
            if good and valid and status.count("] NEWSIG") <= 1 and (gpg is isolated or valid[1] in listed):
                return Signer(address_of(good[1]), valid[1])
    return None


def gpg_export(key_id: str) -> str:
    export = "--armor", "--export-options", "export-minimal", "--export"
    return _run("gpg", "--batch", *export, "--", key_id)[1]


def gpg_keys(text: str) -> list[tuple[Signer, str]]:
    """Each armoured key in the text, with its block."""
    found = []
    for block in _ARMOUR.findall(text):
        with tempfile.TemporaryDirectory() as home:
            show = "--batch", "--no-autostart", "--homedir", home, "--with-colons", "--show-keys"
            listing = _run("gpg", *show, input=block.encode())[1]
        for key in re.split(r"(?m)^pub:", listing)[1:]:
            rows = (line.split(":") for line in key.splitlines()[:0:-1])
            fields = {row[0]: row[9] for row in rows if len(row) > 9}
            found.append((Signer(address_of(fields.get("uid", "")), fields["fpr"]), block))
    return found


def ssh_key(line: str) -> tuple[str, str] | None:
    """The public key in a line, as "type base64", and its fingerprint."""
    found = _SSH_KEY.search(line)
    if not found or line.lstrip().startswith("#"):
        return None
    digest = base64.b64encode(hashlib.sha256(base64.b64decode(found[2])).digest()).decode().rstrip("=")
    return f"{found[1]} {found[2]}", f"SHA256:{digest}"
