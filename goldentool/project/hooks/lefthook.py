"""lefthook. goldentool goes in as a script: a command is skipped when no file is pushed, as with a tag."""

import json
import posixpath
import shutil
import tomllib
from pathlib import Path

from goldentool.audit.editor import Editor, Written
from goldentool.audit.hook_presence import LEFTHOOK_CONFIGS, LEFTHOOK_SCRIPT, OUR_HOOK
from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.values import Json
from goldentool.project.hooks.hook_manager import HOOKS, HookManager
from goldentool.store.project import Project
from goldentool.store.shipped import shipped
from goldentool.store.yaml.writing import dump

_SCRIPTS: dict[str, dict[str, Json]] = {
    name: {"runner": "sh"} | ({"use_stdin": True} if name == "pre-push" else {}) for name in HOOKS
}


class Lefthook(HookManager):
    name = "lefthook"

    def __init__(self, project: Project, config: str) -> None:
        super().__init__(project)
        self._config = config

    @classmethod
    def found_in(cls, project: Project) -> "Lefthook | None":
        return next(
            (cls(project, name) for name in LEFTHOOK_CONFIGS if Path(project.root, name).is_file()), None
        )

    def configure(self, editor: Editor) -> None:
        path, old = self._config, editor.suite.read(self._config)
        if OUR_HOOK.search(old):
            return
        try:
            if path.endswith(".toml"):
                new = old + _tables().encode()
                config = tomllib.loads(new.decode())
            elif path.endswith((".json", ".jsonc")):
                config = _with_scripts(json.loads(old))
                new = json.dumps(config, indent=2, ensure_ascii=False).encode() + b"\n"
            else:
                config = _with_scripts((editor.suite.value(path) if _has_settings(old) else None) or {})
                new = editor.updated(path, config) if _has_settings(old) else old + b"\n" + dump(config)
        except (BadFile, ValueError) as error:
            lines = dump(_with_scripts({})).decode().rstrip()
            raise GoldenError(
                f"cannot add the hooks to {path} ({error}). Add this to it in its own syntax, copy "
                f"{shipped('hooks')}/pre-commit and pre-push to .lefthook/HOOK/{LEFTHOOK_SCRIPT}, "
                f"and run init again:\n{lines}"
            ) from None
        folder = posixpath.normpath(str(config.get("source_dir") or ".lefthook"))
        editor.write(path, new)
        for name, ours in HOOKS.items():
            shipped_lines = (shipped("hooks") / ours).read_text().splitlines(keepends=True)
            script = "".join(line for line in shipped_lines if not line.startswith("# "))
            editor.write_script(f"{folder}/{name}/{LEFTHOOK_SCRIPT}", script.encode())

    def install(self, written: Written) -> bool:
        if program := self.packaged() or shutil.which(self.name):
            self.run(program, "install")
        else:
            written.warnings.append(
                f"goldentool is in {self._config}, but lefthook was not found; install it, and run init again"
            )
        return program is not None


def _has_settings(text: bytes) -> bool:
    """The file that lefthook writes at first is all comments."""
    return any(line.strip() and not line.lstrip().startswith(b"#") for line in text.splitlines())


def _with_scripts(config: Json) -> dict[str, Json]:
    def mapping(value: Json) -> dict[str, Json]:
        if not isinstance(value or {}, dict):
            raise ValueError("it is not laid out as lefthook's configuration")
        return dict(value or {})

    added = mapping(config)
    for name, script in _SCRIPTS.items():
        hook = mapping(added.get(name))
        added[name] = hook | {"scripts": mapping(hook.get("scripts")) | {LEFTHOOK_SCRIPT: dict(script)}}
    return added


def _tables() -> str:
    return "".join(
        f'\n[{name}.scripts."{LEFTHOOK_SCRIPT}"]\n'
        + "".join(f"{k} = {json.dumps(v)}\n" for k, v in script.items())
        for name, script in _SCRIPTS.items()
    )
