"""Managing who may activate."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goldentool.audit.editor import Editor, Written, editing, top_subject
from goldentool.audit.tags.tag_check import parse_tag_name
from goldentool.audit.tags.trust import Trust
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.versions import FormerSigner, FormerSigners
from goldentool.git.signatures import KeyKind, address_of, gpg_export, gpg_keys, kind_of, ssh_key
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
    kind: KeyKind
    fingerprint: str
    state: str
    key: str


def list_keys(trust: Trust) -> list[Key]:
    keys: dict[str, Key] = {}
    for line in trust.ssh.splitlines():
        if found := ssh_key(line):
            keys[found[1]] = Key(line.split()[0], "ssh", found[1], "allowed", found[0])
    for (principal, fingerprint), block in gpg_keys(trust.gpg):
        keys[fingerprint] = Key(principal, "gpg", fingerprint, "allowed", block)
    for fingerprint, rest in re.findall(r"(?m)^([0-9A-F]{40,64})\b(.*)$", trust.gpg):
        if fingerprint not in keys:
            block = gpg_export(fingerprint).strip() or fingerprint
            keys[fingerprint] = Key(rest.strip(" #"), "gpg", fingerprint, "allowed", block)
    for k in trust.former:
        keys[k.fingerprint] = Key(k.principal, kind_of(k.fingerprint), k.fingerprint, k.state, k.key)
    return list(keys.values())


def _own_public_key(project: Project) -> str:
    setting = project.repo.git.setting
    configured = setting("user.signingkey")
    if setting("gpg.format") != "ssh":
        # Without the setting, git signs with the key of the committer's address.
        text = gpg_export(configured.rstrip("!") if configured else f"<{setting('user.email')}>")
    elif ssh_key(configured.removeprefix("key::")):
        text = configured.removeprefix("key::")
    else:
        path = os.path.join(project.top, os.path.expanduser(configured)).removesuffix(".pub") + ".pub"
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
        path, principal, fingerprint, addition = _admission(text, file, principal, editor.author)
        for known in list_keys(Trust.of(editor.suite)):
            if known.fingerprint == fingerprint:
                raise GoldenError(f"this key is {known.state} already, as {known.principal}")
        old = (editor.suite.snapshot.read(path) or b"").strip(b"\n")
        editor.change(top_subject(path), {path: (old + b"\n" if old else b"") + addition.encode() + b"\n"})
        note = f"{principal} ({fingerprint}) may activate once this has reached the main branch."
        editor.written.notes.append(note)
    return editor.written


def _admission(text: str, file: str | None, principal: str | None, author: str) -> tuple[str, str, str, str]:
    """The file that lists such a key, the key's principal and fingerprint, and the lines to add."""
    if found := ssh_key(text):
        key, fingerprint = found
        comment = text.partition(key)[2].strip()
        is_address = file and re.fullmatch(r"\S+@\S+\.\S+", comment)
        principal = principal or (comment if is_address else address_of(author))
        if not re.fullmatch(r'[^\s"#*?!,][^\s"*?!,]*', principal):
            raise GoldenError(f"{principal!r} cannot name a signer; give an email address with --principal")
        return layout.ALLOWED_SSH, principal, fingerprint, f'{principal} namespaces="git" {key}'
    if len(keys := gpg_keys(text)) == 1:
        (principal, fingerprint), block = keys[0]
        return layout.ALLOWED_GPG, principal, fingerprint, f"{fingerprint} {principal}\n{block}"
    raise GoldenError(f"{file or 'the signing key'} is not one SSH public key or one armoured GPG public key")


def end_signer(project: Project, who: str, state: Literal["retired", "revoked"], rationale: str) -> Written:
    """`who` is a principal, a fingerprint or a public key's file."""
    with editing(project, rationale) as editor:
        trust = Trust.of(editor.suite)
        names = {who}
        if os.path.isfile(who):
            text = decode(Path(who).read_bytes(), who)
            found = ssh_key(text)
            names = {found[1]} if found else {signer.fingerprint for signer, _ in gpg_keys(text)}
        named = (key for key in list_keys(trust) if names & {key.principal, key.fingerprint})
        keys = [key for key in named if key.state not in (state, "revoked")]
        if not keys:
            raise GoldenError(f"no key of {who} can be {state}; see: goldentool signers list")
        if len(keys) > 1:
            raise GoldenError(f"{who} has several keys; name one: {', '.join(k.fingerprint for k in keys)}")
        key = keys[0]
        signed = _signed_by(project, trust, key)
        standing = list(signed.values()) if state == "retired" else []
        ended = FormerSigner(key.principal, key.fingerprint, state, key.key, standing)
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
    for name, tag in list_tags(project.objects, project.tags).items():
        with suppress(Refused):
            if trust.signer(tag).fingerprint == key.fingerprint:
                signed[name] = tag.oid
    return signed


def _remove(editor: Editor, trust: Trust, key: Key) -> None:
    if key.kind == "ssh":
        path, lines = layout.ALLOWED_SSH, [line for line in trust.ssh.splitlines() if key.key not in line]
    else:
        rest = trust.gpg.replace(key.key + "\n", "").replace(key.key, "") if "BEGIN" in key.key else trust.gpg
        path = layout.ALLOWED_GPG
        lines = [line for line in rest.splitlines() if not line.startswith(key.fingerprint)]
    editor.change(top_subject(path), {path: "".join(line + "\n" for line in lines).encode()})
