"""From what a user asked for to a workspace that is ready to run. Planning changes nothing."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill import plugins
from wikiskill.clients import client_named
from wikiskill.commands import anchored
from wikiskill.config import FILE_NAME, ROLES, Settings
from wikiskill.datasets import Benchmark
from wikiskill.errors import InputError
from wikiskill.graders.choosing import COMMAND, TEXT_GRADERS, obvious_grader, spelled_out
from wikiskill.records import Files, Task
from wikiskill.skill import Skills, named_skills
from wikiskill.tasks.audit import audit
from wikiskill.tasks.reader import TaskSource, read_tasks, tasks_from
from wikiskill.tasks.splits import Splits, labels_of, split_tasks
from wikiskill.tasks.table import from_records
from wikiskill.wiki.pages import EMPTY_WIKI
from wikiskill.wiring import object_name
from wikiskill.workspace.layout import Workspace, saving_tasks
from wikiskill.workspace.store import IGNORED, OWNED


@dataclass
class Preparation:
    workspace: Workspace
    settings: Settings
    objects: Mapping[str, Any]
    splits: Splits
    source: TaskSource | None = None
    new_skills: Skills = field(default_factory=Skills)
    notes: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[Task]:
        return [task for split in self.splits.values() for task in split]

    @property
    def labels(self) -> Sequence[str]:
        if self.settings.grader != "label":
            return []
        return labels_of(self.tasks) or sorted({task.answer for task in self.tasks})

    def commit(self) -> None:
        workspace, is_new = self.workspace, not self.workspace.exists
        workspace.adopt_edits()
        files: dict[str, Any] = dict(self._task_files())
        if is_new or self.settings.model_dump() != workspace.settings().model_dump():
            files[FILE_NAME] = self.settings.to_yaml(workspace.read(FILE_NAME))
        if ".wikiskill/" not in workspace.read(".gitignore"):
            files[".gitignore"] = workspace.read(".gitignore") + IGNORED
        files |= {path: text for path, text in EMPTY_WIKI.items() if not workspace.read(path)}
        if len(self.new_skills):
            files |= workspace.installing(Skills([*workspace.skills(), *self.new_skills]))
        subject = (
            "Make the workspace"
            if is_new
            else "Update the tasks"
            if self.source
            else "Change the settings"
        )
        workspace.commit(files, "\n".join([subject, "", *self.notes]))

    def _task_files(self) -> Files:
        if self.source is None:
            return {}
        lines = {
            p: text for s in self.splits for p, text in saving_tasks(s, self.splits[s]).items()
        }
        listed = {path for task in self.tasks for path in task.stored}
        return {
            **lines,
            **{
                path: self.source.content(path)
                for path in sorted(listed & self.source.files.keys())
            },
        }


def prepare(workspace: Workspace, options: Mapping[str, Any], reread: bool = True) -> Preparation:
    _check_place(workspace)
    old, frozen = workspace.settings(), workspace.splits()
    changes, objects = _portable(
        {k: v for k, v in options.items() if v is not None}, workspace.root
    )
    if changes.get("benchmark", old.benchmark) != old.benchmark:
        changes = Benchmark.named(changes["benchmark"]).settings | changes
    elif "tasks" in changes and old.benchmark:
        changes.setdefault("benchmark", None)
    settings = old.updated(changes)
    result = Preparation(workspace, settings, objects, frozen)

    source = (
        _source(result, asked=bool({"tasks", "data", "limit"} & changes.keys()) or not frozen)
        if reread
        else None
    )
    if source:
        splits = split_tasks(source, settings.seed, frozen, settings.limit)
        if {s: set(map(repr, splits[s])) for s in splits} != {
            s: set(map(repr, frozen[s])) for s in frozen
        }:
            result.splits, result.source, result.notes = (
                splits,
                source,
                [*source.notes, *audit(splits)],
            )
    if not result.splits:
        raise InputError("There are no tasks yet. Add --tasks FILE, or try --benchmark demo.")
    if settings.grader is None and any(task.answer for task in result.tasks):
        result.settings = settings = settings.updated({"grader": obvious_grader(result.tasks)})
        result.notes.append(
            f"Grader: {settings.grader}, going by the answers. --grader changes it."
        )
    if settings.grader in TEXT_GRADERS:
        grader = TEXT_GRADERS[settings.grader](settings, [])
        for task in result.tasks:
            grader.check(task)
    fresh = [path for path in settings.skill if not workspace.exists or path not in old.skill]
    result.new_skills = Skills(
        skill for path in fresh for skill in named_skills((workspace.root / path).resolve())
    )
    return result


def _check_place(workspace: Workspace) -> None:
    root = workspace.root
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Name a folder for the workspace with -w DIR.")
    ours = workspace.private.exists() or (root / "wiki" / "skill-impact.md").exists()
    taken = [
        name
        for name in (".git", *OWNED)
        if name not in (FILE_NAME, "prompts") and (root / name).exists()
    ]
    if taken and not ours:
        raise InputError(
            f"{root} already has {taken[0]}, and is not a workspace. Name a new folder with -w DIR."
        )


def _portable(options: dict[str, Any], root: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Settings that mean the same from any folder, and the Python objects that cannot be saved."""

    def relative(path: Any) -> str:
        return os.path.relpath(Path(path).expanduser().resolve(), root)

    objects = {}
    for name in (*ROLES, "agent", "grader", "strategy"):
        if name in options and not isinstance(options[name], str | dict):
            objects[name] = options[name]
            options[name] = object_name(objects[name])
        elif name in options and name not in ROLES:
            options[name] = _anchored_name(name, options[name])
    if not isinstance(options.get("tasks", ""), str | os.PathLike):
        objects["tasks"], options["tasks"] = options["tasks"], None
    for name in ("tasks", "data"):
        if options.get(name):
            options[name] = relative(options[name])
    if skills := options.get("skill"):
        options["skill"] = [
            relative(p) for p in ([skills] if isinstance(skills, str | os.PathLike) else skills)
        ]
    if url := options.pop("optimizer_base_url", None):
        role = options.get("optimizer", {})
        options["optimizer"] = ({"spec": role} if isinstance(role, str) else role) | {
            "base_url": url
        }
    return options, objects


def _anchored_name(setting: str, name: str) -> str:
    name = spelled_out(name) if setting == "grader" else name
    if name.startswith(COMMAND):
        return COMMAND + anchored(name.removeprefix(COMMAND))
    if not plugins.is_reference(name):
        return anchored(name)
    module, _, attribute = name.rpartition(":")
    file = Path(module if module.endswith(".py") else f"{module}.py")
    return f"{file.absolute()}:{attribute}" if file.is_file() and not client_named(name) else name


def _source(plan: Preparation, asked: bool) -> TaskSource | None:
    """None where the frozen tasks stand, as in a clone far from the original file."""
    settings, root = plan.settings, plan.workspace.root
    needs_answers = settings.grader in TEXT_GRADERS or not (settings.grader or settings.environment)
    if (given := plan.objects.get("tasks")) is not None:
        rows = given.to_dict("records") if hasattr(given, "to_dict") else list(given)
        if rows and all(isinstance(row, Task) for row in rows):
            return TaskSource(rows)
        try:
            table = from_records([(f"item {number}", row) for number, row in enumerate(rows, 1)])
        except ValueError as error:
            raise InputError(f"Cannot use the tasks: {error}.") from None
        return tasks_from(table, settings, needs_answers, Path())
    if settings.benchmark:
        data = (root / settings.data).resolve() if settings.data else None
        return Benchmark.named(settings.benchmark).load(settings, data) if asked else None
    if settings.tasks and (asked or (root / settings.tasks).resolve().exists()):
        return read_tasks((root / settings.tasks).resolve(), settings, needs_answers)
    return None
