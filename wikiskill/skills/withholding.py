"""Keep the task file out of a skill, and say what a skill's folder holds that is left out."""

import codecs
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.skills.files import list_folder
from wikiskill.skills.skill import MAX_SKILL_BYTES, SKILL_FILE, Skills, skill_folders


@dataclass(frozen=True)
class TaskFile:
    """A workspace's task file, which holds every answer and so is no part of any skill."""

    path: Path | None
    is_in_a_skill: bool = False

    @classmethod
    def of(cls, settings: Settings, root: Path) -> "TaskFile":
        if not settings.tasks:
            return cls(None)
        path = (root / settings.tasks).resolve()
        given = [(root / skill).resolve() for skill in settings.skill]
        folders = [p.parent if p.name.lower() == SKILL_FILE.lower() else p for p in given]
        return cls(path, any(path.is_relative_to(folder) for folder in folders))

    def matches(self, name: str, data: bytes) -> bool:
        """Whether a skill's file is the task file, an earlier state of it, or a copy."""
        if self.path and self.is_in_a_skill and self.path.as_posix().endswith(f"/{name}"):
            return True
        return bool(self._content) and _plain(data) == self._content

    def removed_from(self, skills: Skills) -> Skills:
        return Skills(
            replace(skill, files={n: d for n, d in skill.files.items() if not self.matches(n, d)})
            for skill in skills
        )

    def copies_in(self, folder: Path) -> list[str]:
        files = list_folder(folder).files
        return [name for name, file in files.items() if self.matches(name, file.read_bytes())]

    @cached_property
    def _content(self) -> bytes:
        if self.path and self.path.is_file() and self.path.stat().st_size <= MAX_SKILL_BYTES:
            return _plain(self.path.read_bytes())
        return b""


def _plain(data: bytes) -> bytes:
    """Without what an editor or git changes in a copy."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").strip()


def left_out_notes(path: Path, task_file: TaskFile) -> list[str]:
    """On each skill at a path that `read_skills` takes."""
    notes = []
    for folder in skill_folders(path):
        listing = list_folder(folder)
        withheld = [f"{name}/" if (folder / name).is_dir() else name for name in listing.evals]
        withheld += [f"{name} (the task file)" for name in task_file.copies_in(folder)]
        if withheld:
            notes.append(
                f"Left out of the skill {folder.name}, so that no answer reaches the agent, the "
                f"optimizer or the export: {', '.join(withheld)}."
            )
        notes += [
            f"Warning: the link {folder.name}/{name} {problem}, so it was left out. "
            "Put a copy in its place if the skill needs it."
            for name, problem in listing.bad_links.items()
        ]
    return notes
