"""What `init` asks of a hook manager."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from typing import ClassVar

from goldentool.audit.editor import Editor, Written
from goldentool.core.errors import GoldenError
from goldentool.store.project import Project

# Each of git's hooks, and the one of goldentool's that it calls.
HOOKS = {"pre-commit": "pre-commit", "pre-merge-commit": "pre-commit", "pre-push": "pre-push"}


class HookManager(ABC):
    name: ClassVar[str]

    def __init__(self, project: Project) -> None:
        self.project = project

    @abstractmethod
    def configure(self, editor: Editor) -> None:
        """Add goldentool to the files that the team shares."""

    @abstractmethod
    def install(self, written: Written) -> bool:
        """Switch the hooks on in this clone, or warn of what is left to do."""

    def packaged(self) -> str | None:
        """The program, if the project has it from npm."""
        return shutil.which(self.name, path=os.path.join(self.project.root, "node_modules", ".bin"))

    def run(self, *command: str) -> None:
        done = subprocess.run(command, cwd=self.project.root, capture_output=True, text=True)
        if done.returncode:
            raise GoldenError(
                f"{self.name} could not install the hooks: {(done.stdout + done.stderr).strip()}"
            )
