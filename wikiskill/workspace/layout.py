"""Where each record lives in a workspace. Methods that change one return files to commit."""

import base64
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from wikiskill.core.errors import InputError
from wikiskill.core.history import CurationRecord, Iteration, LogBatch, Scorecard, Veto, Waiting
from wikiskill.core.record import Files, Record
from wikiskill.core.results import Proof, Usage
from wikiskill.core.settings import FILE_NAME, Settings
from wikiskill.core.settings_file import read_settings
from wikiskill.core.task import SPLITS, Split, Task
from wikiskill.core.trace import Trace
from wikiskill.skills.authorship import removed_lines
from wikiskill.skills.files import Executable, executables, is_in_evals
from wikiskill.skills.skill import PURPOSE_FILE, SKILL_FILE, Skill, Skills, read_skills
from wikiskill.skills.withholding import TaskFile
from wikiskill.util.json_text import to_json
from wikiskill.util.text import slug
from wikiskill.workspace import damage, ownership, portable
from wikiskill.workspace.merging import check_no_conflict
from wikiskill.workspace.store import OWNED, Store

Kind = TypeVar("Kind", bound=Record)

ITERATIONS, CURATIONS = "results/iterations.jsonl", "results/studies.jsonl"
LOOKS, SPEND, START = "results/test-looks.jsonl", "results/spend.json", "results/start.txt"
WAITING, VETOES = "results/waiting.json", "results/vetoes.jsonl"
STORED = "results/files"
STOPPED = "results/stopped.txt"
LOG_BATCHES = "results/logs-read.jsonl"
RETIRED = "tasks/retired"
EFFECTS = "results/rule-effects.json"


def locate(folder: str | Path | None) -> Path:
    if folder is not None:
        return Path(folder).expanduser()
    return Path() if Path(FILE_NAME).is_file() else Path("workspace")


class Workspace(Store):
    """A workspace's settings, tasks, skills and results, read as records."""

    @classmethod
    def open(cls, folder: str | Path | None) -> "Workspace":
        workspace = cls(locate(folder))
        if not workspace.exists:
            raise InputError(
                f"There is no workspace in {workspace.root}. Name one with -w DIR, "
                "or make one with `wikiskill evolve --tasks FILE --model SPEC`."
            )
        workspace.check_place()
        workspace.settings()
        return workspace

    @property
    def exists(self) -> bool:
        return (self.root / FILE_NAME).is_file()

    def check_place(self) -> None:
        """Refuse a folder that is somebody's project: we would commit to it and overwrite it."""
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Name a folder for the workspace with -w DIR.")
        damage.check_no_links(self.private)
        if self.exists:
            if self.private.exists() and not ownership.approval(self):
                ownership.check_private(self)
            check_no_conflict(self.root)
        ours = any(
            (self.root / mark).exists() for mark in (".wikiskill/lock", "wiki/skill-impact.md")
        )
        taken = [
            n
            for n in (".git", *OWNED)
            if n not in (FILE_NAME, "prompts") and (self.root / n).exists()
        ]
        if taken and not ours:
            raise InputError(
                f"{self.root} already has {taken[0]}, and is not a workspace. "
                "Name a new folder with -w DIR."
            )

    def check_merged(self) -> None:
        has_git = (self.root / ".git").exists() or self.git.is_attached
        if not has_git:
            return
        if unmerged := self.git.run("diff", "--name-only", "--diff-filter=U", "--", "."):
            raise InputError(
                f"{unmerged.splitlines()[0]} has a merge conflict. Resolve it, `git add` it, and "
                "run again."
            )
        if (self.root / self.git.run("rev-parse", "--git-path", "MERGE_HEAD").strip()).exists():
            check_no_conflict(self.root, is_merging=True)

    def check_edits(self, paths: Sequence[str]) -> None:
        check_no_conflict(self.root, paths)
        self.check_merged()
        damage.check_records(self.root, paths)
        for path in paths:
            if path == _version_path(version := Path(path).stem):
                self._saved_skills(version)
        if FILE_NAME in paths:
            damage.check_no_secret(self.settings().model_dump(exclude_unset=True))

    def settings(self) -> Settings:
        saved = read_settings(self.root / FILE_NAME) if self.exists else Settings()
        return self._with_paths(saved, portable.absolute)

    def saving_settings(self, settings: Settings) -> Files:
        portable_settings = self._with_paths(settings, portable.relative)
        return {FILE_NAME: portable_settings.to_yaml(self.read(FILE_NAME))}

    def _with_paths(self, settings: Settings, change: Callable[[str, Path], str]) -> Settings:
        names = {setting: getattr(settings, setting) or "" for setting in portable.SETTINGS}
        changed = {setting: change(name, self.root) for setting, name in names.items()}
        return settings.model_copy(update={s: n for s, n in changed.items() if n != names[s]})

    def splits(self, folder: str = "tasks") -> dict[Split, list[Task]]:
        found = {split: self.records(f"{folder}/{split}.jsonl", Task) for split in SPLITS}
        return found if any(found.values()) else {}

    def iterations(self) -> list[Iteration]:
        return self.records(ITERATIONS, Iteration)

    def curations(self) -> list[CurationRecord]:
        return self.records(CURATIONS, CurationRecord)

    def looks(self) -> list[Proof]:
        return self.records(LOOKS, Proof)

    def vetoes(self) -> list[Veto]:
        return self.records(VETOES, Veto)

    def log_batches(self) -> list[LogBatch]:
        return self.records(LOG_BATCHES, LogBatch)

    def waiting(self) -> Waiting | None:
        """A candidate lapses once the skills that it was an edit of have changed."""
        found = self.record(WAITING, Waiting)
        if found is None or found.iteration.number != len(self.iterations()) + 1:
            return None
        return found if found.iteration.parent == self.skills().version else None

    def removed_lines(self, candidate: Iteration | None = None) -> list[str]:
        """A person's lines that accepted edits removed, or else that this candidate would."""
        accepted = [i for i in self.iterations() if i.verdict == "accepted"]
        made = [*accepted, candidate] if candidate else accepted
        edits = [(self.version(i.parent), self.version(i.candidate)) for i in made]
        if candidate:
            return removed_lines(edits, edits[-1][1], first=len(accepted))
        return removed_lines(edits, self.skills())

    def usage(self) -> Usage:
        return self.record(SPEND, Usage) or Usage()

    def trace(self, name: str) -> Trace | None:
        return self.record(f"raw/traces/{name}.json", Trace)

    def scorecard(self, split: Split, setup: str, version: str) -> Scorecard | None:
        return self.record(scorecard_path(split, setup, version), Scorecard)

    def skills(self) -> Skills:
        for file in self.root.glob(f"skills/*/{SKILL_FILE}"):
            if (name := slug(file.parent.name, "skill")) != file.parent.name:
                raise InputError(f"{file.parent} is not a valid skill name. Rename it to {name}.")
        return self._without_task_file(read_skills(self.root / "skills", keep_folder_names=True))

    def task_file(self) -> TaskFile:
        return TaskFile.of(self.settings(), self.root)

    def _without_task_file(self, skills: Skills) -> Skills:
        if not any(skill.files for skill in skills):
            return skills
        return self.task_file().removed_from(skills)

    def starting_skills(self) -> Skills:
        version = self.read(START).strip()
        if not version and (self.root / START).exists():
            raise damage.damaged(self.root, START, "it is empty")
        skills = self.version(version)
        # To take it for no skill would inflate a gain.
        if not len(skills) and version not in ("", skills.version):
            raise damage.damaged(self.root, _version_path(version), "it is missing")
        return skills

    def version(self, version: str) -> Skills:
        """Any set of skills that was ever scored."""
        if not version or version == Skills().version:
            return Skills()
        if (self.root / _version_path(version)).exists():
            return self._saved_skills(version)
        # Skills that were saved with their evals/ or the task file have a new version without.
        files = sorted(self.root.glob(_version_path("*")))
        saved = (self._saved_skills(file.stem) for file in files)
        return next((skills for skills in saved if skills.version == version), Skills())

    def _saved_skills(self, version: str) -> Skills:
        path = _version_path(version)
        try:
            entries = json.loads(self.read(path))
            skills = Skills([self._skill_from(entry) for entry in entries])
        except (ValueError, LookupError, TypeError):
            raise damage.damaged(self.root, path, "it is not whole") from None
        # Version 0.1 also counted files that are left out now.
        if skills.version != version and not any(entry.get("files") for entry in entries):
            raise damage.damaged(self.root, path, "it was changed")
        return self._without_task_file(skills)

    def _skill_from(self, entry: dict[str, Any]) -> Skill:
        found = {path: base64.b64decode(text) for path, text in entry.get("files", {}).items()}
        for path, name in entry.get("stored", {}).items():
            if not damage.is_whole(file := self.inside(f"{STORED}/{name}")):
                raise damage.damaged(self.root, f"{STORED}/{name}", "it is missing or was changed")
            found[path] = file.read_bytes()
        files = {
            path: Executable(data) if path in entry.get("executable", ()) else data
            for path, data in found.items()
            if not is_in_evals(path)
        }
        return Skill.parse(entry[SKILL_FILE], entry["name"], files)

    def installing(self, skills: Skills) -> Files:
        """What turns skills/ into these skills. Unchanged ones keep their bytes."""
        now = self.skills()
        files: dict[str, bytes | None] = {}
        for name in {*now.names, *skills.names}:
            old, new = now.get(name), skills.get(name)
            if not old or not new or Skills([old]).version != Skills([new]).version:
                gone = [*(old.contents if old else ()), *([] if new else [PURPOSE_FILE])]
                files |= {f"skills/{name}/{path}": None for path in gone}
                files |= {
                    f"skills/{name}/{p}": data for p, data in (new.contents if new else {}).items()
                }
        return {**files, **saving_version(skills)}

    def appending(self, path: str, *records: Record) -> Files:
        lines = "".join(record.model_dump_json() + "\n" for record in records)
        return {path: self.read(path) + lines} if lines else {}

    def record(self, path: str, kind: type[Kind]) -> Kind | None:
        text = self.read(path)
        is_there = text or (self.root / path).exists()
        return self._parse(path, kind.model_validate_json, text) if is_there else None

    def records(self, path: str, kind: type[Kind]) -> list[Kind]:
        lines = [line for line in self.read(path).split("\n") if line.strip()]
        return [self._parse(path, kind.model_validate_json, line) for line in lines]

    def _parse(self, path: str, parse: Callable[[str], Kind], text: str) -> Kind:
        try:
            return parse(text)
        except ValidationError as error:
            raise damage.damaged(self.root, path, error.errors()[0]["msg"]) from None


def saving(path: str, record: Record) -> Files:
    return {path: record.model_dump_json(indent=1) + "\n"}


def saving_tasks(split: Split, tasks: Sequence[Task], folder: str = "tasks") -> Files:
    lines = (task.model_dump_json(exclude_defaults=True) + "\n" for task in tasks)
    return {f"{folder}/{split}.jsonl": "".join(lines) or None}


def saving_version(skills: Skills) -> Files:
    """A file is stored under its digest, so once for all the versions that have it."""
    contents = [bytes(data) for skill in skills for data in skill.files.values()]
    stored = {f"{STORED}/{damage.content_name(data)}": data for data in contents}
    entries = to_json([_entry_for(skill) for skill in skills], 1) + "\n"
    return {**stored, _version_path(skills.version): entries}


def _entry_for(skill: Skill) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "name": skill.name,
        SKILL_FILE: skill.text,
    }
    if skill.files:
        entry["stored"] = {path: damage.content_name(data) for path, data in skill.files.items()}
    else:
        entry["files"] = {}  # As version 0.1 wrote it, so that saving it again changes nothing.
    if programs := executables(skill.files):
        entry["executable"] = programs
    return entry


def scorecard_path(split: Split, setup: str, version: str) -> str:
    return f"results/{split}/{setup[:8]}-{version}.json"


def _version_path(version: str) -> str:
    return f"results/versions/{version}.json"
