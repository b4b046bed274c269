"""The part of a workspace that learning may read."""

from functools import cached_property
from pathlib import Path

from wikiskill.core.history import CurationRecord, Iteration, LogBatch, Veto
from wikiskill.core.trace import Trace
from wikiskill.skills.files import evals_folders
from wikiskill.skills.skill import Skills
from wikiskill.workspace import logs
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
        if not folder.is_dir():
            return None
        return sorted(child.name for child in folder.iterdir() if not self._is_withheld(child))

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

    def starting_skills(self) -> Skills:
        return self._workspace.starting_skills()

    def version(self, version: str) -> Skills:
        return self._workspace.version(version)

    def iterations(self) -> list[Iteration]:
        return self._workspace.iterations()

    def curations(self) -> list[CurationRecord]:
        return self._workspace.curations()

    def vetoes(self) -> list[Veto]:
        return self._workspace.vetoes()

    def log_batches(self) -> list[LogBatch]:
        return self._workspace.log_batches()

    @cached_property
    def imported(self) -> list[Trace]:
        """None can arrive during a run, which holds the lock."""
        return logs.imported(self._workspace)

    studies = curations  # Its released name.

    def _check(self, path: str) -> Path:
        file = self._workspace.root / path
        if not self._is_readable(file):
            raise PermissionError(f"{path} leads outside wiki/, raw/ and skills/, or to answers")
        return file

    def _is_readable(self, file: Path) -> bool:
        target = file.resolve()
        is_inside = any(target.is_relative_to(self._workspace.root / f) for f in READABLE)
        return is_inside and not self._is_withheld(file)

    def _is_withheld(self, file: Path) -> bool:
        """A skill's evals/ and the task file, which may have been put in skills/ by hand."""
        skills = self._workspace.root / "skills"
        if not file.exists() or skills not in file.resolve().parents:
            return False
        target = file.resolve()
        name, *inside = target.relative_to(skills).parts
        if any(target.is_relative_to(evals) for evals in evals_folders(skills / name)):
            return True
        task_file = self._workspace.task_file()
        return target.is_file() and task_file.matches("/".join(inside), target.read_bytes())
