"""Managing who may activate."""

import os
import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goldentool.audit.editor import Editor, Written, editing, top_subject
from goldentool.audit.tags.tag_check import parse_tag_name
from goldentool.audit.tags.trust import Trust
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.versions import FormerSigner, FormerSigners
from goldentool.git.signatures import gpg_export, gpg_keys, ssh_key
from goldentool.git.tags import list_tags
from goldentool.store.project import Project
from goldentool.store.yaml.reading import decode

NO_KEY = """To sign with a new SSH key:
  ssh-keygen -t ed25519 -f ~/.ssh/golden_signing
  git config gpg.format ssh
  git config user.signingkey ~/.ssh/golden_signing.pub
  goldentool signers add -m "why this person may activate\""""


class Key(Struct, frozen=True):
    principal: str
    kind: Literal["ssh", "gpg"]
    fingerprint: str
    state: str
    key: str


def list_keys(trust: Trust) -> list[Key]:
    keys = [
        Key(line.split()[0], "ssh", found[1], "allowed", found[0])
        for line in trust.ssh.splitlines()
        if (found := ssh_key(line))
    ]
    armoured = {signer.fingerprint: (signer.principal, block) for signer, block in gpg_keys(trust.gpg)}
    for fingerprint, rest in re.findall(r"(?m)^([0-9A-F]{40,64})\b(.*)$", trust.gpg):
        if fingerprint not in armoured:
            armoured[fingerprint] = rest.strip(" #"), gpg_export(fingerprint).strip() or fingerprint
    keys += [Key(who, "gpg", fingerprint, "allowed", key) for fingerprint, (who, key) in armoured.items()]
    former = [
        Key(
            k.principal,
            "ssh" if k.fingerprint.startswith("SHA256:") else "gpg",
            k.fingerprint,
            k.state,
            k.key,
        )
        for k in trust.former
    ]
    return list({key.fingerprint: key for key in keys + former}.values())


def _own_public_key(project: Project) -> str:
    setting = project.repo.git.setting
    configured = setting("user.signingkey")
    if setting("gpg.format") != "ssh":
        # Without the setting, git signs with the key of the committer's address.
        text = gpg_export(configured.rstrip("!") if configured else f"<{setting('user.email')}>")
    elif ssh_key(configured.removeprefix("key::")):
        text = configured.removeprefix("key::")
    else:
        path = os.path.join(project.root, os.path.expanduser(configured)).removesuffix(".pub") + ".pub"
        text = decode(Path(path).read_bytes(), path) if os.path.isfile(path) else ""
    if not text:
        raise GoldenError(f"git has no signing key that can be read here. {NO_KEY}")
    return text


def add_signer(project: Project, file: str | None, principal: str | None, rationale: str) -> Written:
    text = (decode(Path(file).read_bytes(), file) if file else _own_public_key(project)).replace("\r\n", "\n")
    if "PRIVATE KEY" in text:
        raise GoldenError(f"{file} is a private key; give the public one")
    with editing(project, rationale) as editor:
        editor.suite.require_config()
        if found := ssh_key(text):
            comment = text.partition(found[0])[2].strip()
            own = editor.author.rpartition("<")[2].rstrip(">")
            principal = principal or (comment if file and re.fullmatch(r"\S+@\S+\.\S+", comment) else own)
            if not re.fullmatch(r'[^\s"#*?!,][^\s"*?!,]*', principal):
                raise GoldenError(
                    f"{principal!r} cannot name a signer; give an email address with --principal"
                )
            path, fingerprint, addition = (
                layout.ALLOWED_SSH,
                found[1],
                f'{principal} namespaces="git" {found[0]}',
            )
        elif len(keys := gpg_keys(text)) == 1:
            (principal, fingerprint), block = keys[0]
            path, addition = layout.ALLOWED_GPG, f"{fingerprint} {principal}\n{block}"
        else:
            raise GoldenError(
                f"{file or 'the signing key'} is not one SSH public key or one armoured GPG public key"
            )
        if known := next(
            (key for key in list_keys(Trust.of(editor.suite)) if key.fingerprint == fingerprint), None
        ):
            raise GoldenError(f"this key is {known.state} already, as {known.principal}")
        old = editor.suite.snapshot.read(path) or b""
        editor.change(
            top_subject(path), {path: (old.rstrip(b"\n") + b"\n").lstrip(b"\n") + addition.encode() + b"\n"}
        )
        editor.written.notes.append(
            f"{principal} ({fingerprint}) may activate once this has reached the main branch."
        )
    return editor.written


def end_signer(project: Project, who: str, state: Literal["retired", "revoked"], rationale: str) -> Written:
    """`who` is a principal, a fingerprint or a public key's file."""
    with editing(project, rationale) as editor:
        trust = Trust.of(editor.suite)
        names = {who}
        if os.path.isfile(who):
            text = decode(Path(who).read_bytes(), who)
            names = (
                {found[1]}
                if (found := ssh_key(text))
                else {signer.fingerprint for signer, _ in gpg_keys(text)}
            )
        keys = [
            k
            for k in list_keys(trust)
            if names & {k.principal, k.fingerprint} and k.state not in (state, "revoked")
        ]
        if len(keys) != 1:
            listed = ", ".join(key.fingerprint for key in keys)
            raise GoldenError(
                f"{who} has several keys; name one: {listed}"
                if keys
                else f"no key of {who} can be {state}; see: goldentool signers list"
            )
        key = keys[0]
        signed = _signed_by(project, trust, key)
        ended = FormerSigner(
            key.principal,
            key.fingerprint,
            state,
            key.key,
            list(signed.values()) if state == "retired" else [],
        )
        others = [former for former in trust.former if former.fingerprint != key.fingerprint]
        editor.put_file(top_subject(layout.FORMER_SIGNERS), FormerSigners([*others, ended]).plain())
        if key.state == "allowed":
            _remove(editor, trust, key)
        for name in signed:
            editor.written.notes.append(f"{name} {'stays valid' if state == 'retired' else _repeat(name)}")
        if state == "retired":
            editor.written.notes.append("Only the tags that this clone has fetched stay valid.")
    return editor.written


def _repeat(tag_name: str) -> str:
    name = parse_tag_name(tag_name)
    if name is None:
        return "is not a version's tag"
    command = "version retire" if name.purpose == "retired" else "activate"
    return f"now needs another signer: goldentool {command} {name.ruleset}@v{name.version}"


def _signed_by(project: Project, trust: Trust, key: Key) -> dict[str, str]:
    signed = {}
    for name, tag in list_tags(project.objects, f"{layout.ROOT}/").items():
        try:
            if trust.signer(tag).fingerprint == key.fingerprint:
                signed[name] = tag.oid
        except Refused:
            continue
    return signed


def _remove(editor: Editor, trust: Trust, key: Key) -> None:
    if key.kind == "ssh":
        path, lines = layout.ALLOWED_SSH, [line for line in trust.ssh.splitlines() if key.key not in line]
    else:
        rest = trust.gpg.replace(key.key + "\n", "").replace(key.key, "") if "BEGIN" in key.key else trust.gpg
        path, lines = (
            layout.ALLOWED_GPG,
            [line for line in rest.splitlines() if not line.startswith(key.fingerprint)],
        )
    editor.change(top_subject(path), {path: "".join(line + "\n" for line in lines).encode()})
