"""A version that is read from its tag is judged by the code that it was signed with."""

from functools import cache

from goldentool.compare.verdict_files import VerdictFiles, command_of
from goldentool.core.checks import CheckEntry
from goldentool.core.errors import NoVerdict
from goldentool.core.layout import VersionNumber
from goldentool.core.values import Json
from goldentool.store.pins import pinned_text
from goldentool.store.project import Project
from goldentool.store.python_sources import source_at
from goldentool.store.suite import Suite


class FrozenCode:
    def __init__(self, project: Project, frozen: Suite, ruleset: str, version: VersionNumber) -> None:
        self._frozen, self._today, self._files = frozen, project.work_tree(), VerdictFiles(frozen, ruleset)
        self.tag = project.tag_name(ruleset, version)
        request = frozen.request(ruleset, version)
        self._pins = request.files if request else {}
        self.modules, self._changed_scripts = cache(self._modules), cache(self._changed)

    def _modules(self, function: str) -> dict[str, Json] | None:
        """What the worker is to import from the tag, by name. None if the tag lacks the function's module."""
        found = self._files.modules_of(function)
        if not found:
            return None
        entry, keys = next(iter(found.items()))
        if self._pins and keys and keys.isdisjoint(self._pins):
            raise NoVerdict(f"{self.tag} takes {function} from {entry.path}, which its request does not pin")
        # A file of the application's stays today's for as long as the check's part of it is the same.
        return {
            module.name: {"path": module.path, "source": source.decode("latin-1")}
            for module, keys in found.items()
            if (module.path in keys or any(map(self._differs, keys)))
            and (source := source_at(self._frozen, module.path)) is not None
        }

    def require_scripts(self, checks: list[CheckEntry]) -> None:
        """A script finds its files from where it lies, so a copy elsewhere could not stand in for it."""
        commands = (command_of(entry.check) for entry in checks)
        if changed := sorted(
            {path for argv in commands if argv for path in self._changed_scripts(tuple(argv))}
        ):
            raise NoVerdict(
                f"{', '.join(changed)} has changed since {self.tag} was signed, and decides this verdict; "
                f"to run that version: git restore --source {self.tag} -- {' '.join(changed)}"
            )

    def _changed(self, argv: tuple[str, ...]) -> list[str]:
        return sorted(filter(self._differs, self._files.scripts_of(list(argv))))

    def _differs(self, key: str) -> bool:
        return pinned_text(self._frozen, key) != pinned_text(self._today, key)
