"""From what a user asked for to a workspace that is ready to run. Planning changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.api.options import portable
from wikiskill.api.starting_skills import not_yet_imported
from wikiskill.core.errors import InputError
from wikiskill.core.record import Files
from wikiskill.core.settings import FILE_NAME, Settings
from wikiskill.core.task import Task
from wikiskill.graders.choosing import TEXT_GRADERS, obvious_grader
from wikiskill.skills.skill import Skills
from wikiskill.suites.benchmark import Benchmark
from wikiskill.tasks.audit import audit
from wikiskill.tasks.reader import TaskSource, read_tasks, tasks_from
from wikiskill.tasks.splits import Splits, content_key, labels_of, split_tasks
from wikiskill.tasks.table import from_records
from wikiskill.wiki.pages import EMPTY_WIKI
from wikiskill.workspace.layout import RETIRED, Workspace, saving_tasks
from wikiskill.workspace.store import IGNORED


@dataclass
class Preparation:
    workspace: Workspace
    settings: Settings
    objects: Mapping[str, Any]
    splits: Splits
    source: TaskSource | None = None
    new_skills: Skills = field(default_factory=Skills)
    notes: list[str] = field(default_factory=list)
    retired: Splits = field(default_factory=dict)
    """Tasks that left the file. Should they come back, they return to the same split."""

    @property
    def tasks(self) -> list[Task]:
        return [task for split in self.splits.values() for task in split]

    @property
    def labels(self) -> Sequence[str]:
        if self.settings.grader != "label":
            return []
        # Answers that hardly repeat are not labels, and listing held-out ones would leak them.
        return labels_of(self.tasks) or sorted({task.answer for task in self.splits["train"]})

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
        for split, tasks in self.retired.items():
            lines |= saving_tasks(split, tasks, RETIRED)
        listed = {path for task in self.tasks for path in task.stored}
        return {
            **lines,
            **{
                path: self.source.content(path)
                for path in sorted(listed & self.source.files.keys())
            },
        }


def prepare(workspace: Workspace, options: Mapping[str, Any], reread: bool = True) -> Preparation:
    workspace.check_place()
    old, frozen = workspace.settings(), workspace.splits()
    given = {name: value for name, value in options.items() if value is not None}
    changes, objects = portable(given, workspace.root)
    if frozen:
        _check_same_job(workspace, old, changes)
    elif name := changes.get("benchmark", old.benchmark):
        changes = Benchmark.named(name).settings | old.model_dump(exclude_unset=True) | changes
    plan = Preparation(workspace, old.updated(changes), objects, frozen)
    was_obvious = (
        "grader" not in changes and frozen and changes.get("answer", old.answer) != old.answer
    )
    if was_obvious and old.grader == obvious_grader(plan.tasks):
        plan.settings = plan.settings.updated({"grader": None})

    asked = bool({"tasks", "data", "limit"} & changes.keys()) or not frozen
    if reread and (source := _source(plan, asked)):
        _take_tasks(plan, source, new_input=plan.settings.input != old.input)
    if not plan.splits:
        raise InputError("There are no tasks yet. Add --tasks FILE, or try --benchmark demo.")
    _choose_grader(plan)
    paths = [path for path in plan.settings.skill if not frozen or path not in old.skill]
    plan.new_skills = not_yet_imported(workspace, paths)
    return plan


def _take_tasks(plan: Preparation, source: TaskSource, new_input: bool) -> None:
    workspace, frozen, settings = plan.workspace, plan.splits, plan.settings
    is_unrecognised = not {task.id for task in plan.tasks} & {task.id for task in source.tasks}
    if new_input and is_unrecognised and workspace.curations():
        raise InputError(
            "With another --input and no id column, tasks that were trained on could end up in "
            "the test split. Name a new workspace with -w DIR."
        )
    retired = workspace.splits(RETIRED)
    earlier = {split: [*retired.get(split, ()), *frozen[split]] for split in frozen}
    splits = split_tasks(source, settings.seed, earlier, settings.limit)
    if any(_by_id(splits[split]) != _by_id(frozen.get(split, ())) for split in splits):
        plan.splits, plan.source, plan.notes = splits, source, [*source.notes, *audit(splits)]
        now = {content_key(task) for task in plan.tasks}
        plan.retired = {s: [t for t in earlier[s] if content_key(t) not in now] for s in earlier}


def _by_id(tasks: Sequence[Task]) -> dict[str, Task]:
    return {task.id: task for task in tasks}


def _choose_grader(plan: Preparation) -> None:
    if plan.settings.grader is None and any(task.answer for task in plan.tasks):
        plan.settings = plan.settings.updated({"grader": obvious_grader(plan.tasks)})
        plan.notes.append(
            f"Grader: {plan.settings.grader}, going by the answers. --grader changes it."
        )
    if plan.settings.grader in TEXT_GRADERS:
        grader = TEXT_GRADERS[plan.settings.grader](plan.settings, [])
        for task in plan.tasks:
            grader.check(task)


def _check_same_job(workspace: Workspace, old: Settings, changes: Mapping[str, Any]) -> None:
    """Another job would inherit this one's instruction, grader, wiki and skills."""
    to_file = "tasks" in changes and old.benchmark
    if to_file or changes.get("benchmark", old.benchmark) != old.benchmark:
        raise InputError(
            f"{workspace.root} holds another job "
            f"({old.benchmark or old.tasks or 'its own tasks'}). "
            "Name a new workspace with -w DIR."
        )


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
        is_at_hand = asked or (data is not None and data.exists())
        return Benchmark.named(settings.benchmark).load(settings, data) if is_at_hand else None
    if settings.tasks and (asked or (root / settings.tasks).resolve().exists()):
        return read_tasks((root / settings.tasks).resolve(), settings, needs_answers)
    return None
