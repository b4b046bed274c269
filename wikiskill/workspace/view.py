"""The part of a workspace that learning may read."""

from pathlib import Path

from wikiskill.core.history import CurationRecord, Iteration
from wikiskill.core.trace import Trace
from wikiskill.skills.skill import Skills
from wikiskill.workspace.layout import Workspace

READABLE = ("wiki", "raw", "skills")


class TrainingView:
    """wiki/, raw/, skills/ and the history of proposals. No held-out task can be reached."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def read(self, path: str) -> str:
        """Empty if there is no such file. Raises PermissionError outside the three folders."""
        self._check(path)
        return self._workspace.read(path)

    def listing(self, path: str) -> list[str] | None:
        """The names in a folder, or None if it is not one."""
        folder = self._check(path)
        return sorted(child.name for child in folder.iterdir()) if folder.is_dir() else None

    def exists(self, path: str) -> bool:
        return (self._workspace.root / path).exists()

    def glob(self, pattern: str) -> list[str]:
        root = self._workspace.root
        files = [file for file in sorted(root.glob(pattern)) if self._is_readable(file)]
        return [file.relative_to(root).as_posix() for file in files]

    def trace(self, name: str) -> Trace | None:
        return self._workspace.trace(name)

    def skills(self) -> Skills:
        return self._workspace.skills()

    def version(self, version: str) -> Skills:
        return self._workspace.version(version)

    def iterations(self) -> list[Iteration]:
        return self._workspace.iterations()

    def curations(self) -> list[CurationRecord]:
        return self._workspace.curations()

    studies = curations  # Its released name.

    def _check(self, path: str) -> Path:
        file = self._workspace.root / path
        if not self._is_readable(file):
            raise PermissionError(f"{path} leads outside wiki/, raw/ and skills/")
        return file

    def _is_readable(self, file: Path) -> bool:
        target = file.resolve()
        return any(target.is_relative_to(self._workspace.root / folder) for folder in READABLE)
