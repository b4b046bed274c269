"""From what a user asked for to a workspace that is ready to run. Planning changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from wikiskill.api.command_paths import check_command_paths
from wikiskill.api.options import portable
from wikiskill.api.skill_evals import evals_of, skill_of
from wikiskill.api.starting_skills import not_yet_imported, skill_notes
from wikiskill.api.task_needs import suited
from wikiskill.api.task_sources import read_source
from wikiskill.api.trust import with_flags
from wikiskill.clients.registry import CLIENTS, check_no_flags, client_named
from wikiskill.core.errors import InputError
from wikiskill.core.record import Files
from wikiskill.core.settings import FILE_NAME, Settings
from wikiskill.core.task import Task
from wikiskill.graders.choosing import obvious_grader
from wikiskill.graders.registry import TEXT_GRADERS
from wikiskill.graders.rubric import read_rubric
from wikiskill.skills.skill import Skills
from wikiskill.skills.withholding import TaskFile
from wikiskill.suites.benchmark import Benchmark
from wikiskill.system.commands import words_of
from wikiskill.tasks.audit import audit
from wikiskill.tasks.labels import known_labels
from wikiskill.tasks.reader import TaskSource
from wikiskill.tasks.splits import Splits, content_key, split_tasks
from wikiskill.util.text import plural
from wikiskill.wiki.pages import EMPTY_WIKI
from wikiskill.workspace import logs
from wikiskill.workspace.damage import check_no_secret
from wikiskill.workspace.layout import RETIRED, Workspace, saving_tasks
from wikiskill.workspace.merging import ATTRIBUTES
from wikiskill.workspace.ownership import OWN, approve
from wikiskill.workspace.store import IGNORED
from wikiskill.workspace.task_file import saving_digest


@dataclass
class Preparation:
    """What a workspace will hold once the caller's options are applied. `commit` saves it."""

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
        return known_labels(self.settings, self.splits)

    def commit(self, more_files: Files | None = None) -> None:
        workspace, is_new = self.workspace, not self.workspace.exists
        if is_new:
            approve(workspace, OWN)
        workspace.adopt_edits()
        files = {**self._task_files(), **(more_files or {})}
        if self.source:
            files |= logs.placing(workspace, self.splits)
        files |= saving_digest(workspace, self.settings)
        if is_new or self.settings.model_dump() != workspace.settings().model_dump():
            files |= workspace.saving_settings(self.settings)
        if ".wikiskill/" not in workspace.read(".gitignore"):
            files[".gitignore"] = workspace.read(".gitignore") + IGNORED
        if is_new:
            files[".gitattributes"] = ATTRIBUTES
        files |= {path: text for path, text in EMPTY_WIKI.items() if not workspace.read(path)}
        if len(self.new_skills):
            files |= workspace.installing(Skills([*workspace.skills(), *self.new_skills]))
        if is_new:
            subject = "Make the workspace"
        elif self.source:
            subject = "Update the tasks"
        elif FILE_NAME in files:
            subject = "Change the settings"
        else:
            subject = "Record the agent and the grader"
        workspace.commit(files, "\n".join([subject, "", *self.notes]))

    def _task_files(self) -> Files:
        if self.source is None:
            return {}
        files: dict[str, str | bytes | None] = {}
        for split, tasks in self.splits.items():
            files |= saving_tasks(split, tasks)
        for split, tasks in self.retired.items():
            files |= saving_tasks(split, tasks, RETIRED)
        listed = {path for task in self.tasks for path in task.stored}
        for path in sorted(listed & self.source.files.keys()):
            files[path] = self.source.content(path)
        return files


def prepare(workspace: Workspace, options: Mapping[str, Any], reread: bool = True) -> Preparation:
    workspace.check_place()
    old, frozen = workspace.settings(), workspace.splits()
    given = {name: value for name, value in options.items() if value is not None}
    changes, objects = portable(given, workspace.root)
    check_no_secret(changes)
    if frozen:
        _check_same_job(workspace, old, changes)
    elif name := changes.get("benchmark", old.benchmark):
        defaults = Settings().updated(Benchmark.named(name).settings)
        old_values = old.model_dump(exclude_unset=True)
        changes = defaults.updated(old_values).updated(changes).model_dump(exclude_unset=True)
    plan = Preparation(workspace, with_flags(workspace, old, changes), objects, frozen)
    has_new_answers = frozen and changes.get("answer", old.answer) != old.answer
    if has_new_answers and "grader" not in changes and _was_obvious(old.grader, plan.tasks):
        plan.settings = plan.settings.updated({"grader": None})

    if not frozen and not plan.settings.benchmark and "tasks" not in objects:
        _pair_skill_and_evals(plan)

    asked = bool({"tasks", "data", "limit"} & changes.keys()) or not frozen
    source = None
    if reread:
        source = read_source(plan.settings, objects, workspace.root, asked, plan.tasks)
        origin = plan.settings.data if plan.settings.benchmark else plan.settings.tasks
        if source is None and origin:
            plan.notes.append(
                f"{origin} is missing, so the tasks frozen in the workspace are used. If it has "
                f"moved, name it with {'--data' if plan.settings.benchmark else '--tasks'}."
            )
    if source is None and len(_by_id(plan.tasks)) < len(plan.tasks):
        source = TaskSource(plan.tasks)  # Frozen with repeated ids, which this numbers.
    if source:
        _take_tasks(plan, source, new_input=plan.settings.input != old.input)
    if not plan.splits:
        raise InputError("There are no tasks yet. Add --tasks FILE, or try --benchmark demo.")
    plan.settings, notes = suited(plan.settings, plan.tasks)
    plan.notes += notes
    _choose_grader(plan)
    _check_client(plan.settings)
    check_command_paths(plan.settings, plan.tasks, workspace.root)
    paths = [path for path in plan.settings.skill if not frozen or path not in old.skill]
    task_file = TaskFile.of(plan.settings, workspace.root)
    plan.new_skills = not_yet_imported(workspace, paths, task_file)
    plan.notes += skill_notes(workspace, paths, plan.new_skills, task_file, plan.splits)
    return plan


def _pair_skill_and_evals(plan: Preparation) -> None:
    if bool(plan.settings.tasks) != bool(plan.settings.skill):
        find = skill_of if plan.settings.tasks else evals_of
        changes, notes = find(plan.settings, plan.workspace.root)
        plan.settings = plan.settings.updated(changes)
        plan.notes += notes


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
    placed = {content_key(task) for tasks in earlier.values() for task in tasks}
    fresh = [task for task in source.tasks if content_key(task) not in placed]
    if seen := logs.already_seen(workspace, fresh):  # They would test nothing.
        earlier["train"] = [*seen, *earlier["train"]]
        plan.notes.append(
            f"{plural(len(seen), 'new task')} can only be for training, as the curator has read "
            "their conversations. Draft tasks from new logs before the next `evolve`."
        )
    splits = split_tasks(source, settings.seed, earlier, settings.limit)
    plan.notes += source.warnings
    if _are_same(splits, frozen):
        return
    # Rows beyond the limit are not frozen, so a second pass may place them differently.
    if frozen and settings.limit and _is_first_split(source, settings, frozen):
        return
    plan.splits = splits
    plan.source = source
    plan.notes += [*source.notes, *audit(splits)]
    now = {content_key(task) for task in plan.tasks}
    plan.retired = {s: [t for t in earlier[s] if content_key(t) not in now] for s in earlier}


def _is_first_split(source: TaskSource, settings: Settings, frozen: Splits) -> bool:
    try:
        return _are_same(
            split_tasks(replace(source, notes=[]), settings.seed, {}, settings.limit), frozen
        )
    except InputError:
        return False


def _are_same(splits: Splits, frozen: Splits) -> bool:
    return all(
        len(tasks) == len(frozen.get(split, ())) and _by_id(tasks) == _by_id(frozen.get(split, ()))
        for split, tasks in splits.items()
    )


def _was_obvious(grader: str | None, tasks: Sequence[Task]) -> bool:
    try:
        return grader == obvious_grader(tasks)
    except InputError:  # No grader is obvious, so the user chose this one.
        return False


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
    if plan.settings.grader == "judge":
        read_rubric(plan.settings.rubric)


def _check_client(settings: Settings) -> None:
    check_no_flags(settings.agent or "")
    words_of(settings.agent_args)
    if settings.agent_args and not client_named(settings.agent or ""):
        raise InputError(
            f"--agent-args is for the coding clients ({', '.join(CLIENTS)}). Name one with "
            "--agent, or clear it with --agent-args ''."
        )


def _check_same_job(workspace: Workspace, old: Settings, changes: Mapping[str, Any]) -> None:
    """Another job would inherit this one's instruction, grader, wiki and skills."""
    to_file = "tasks" in changes and old.benchmark
    if to_file or changes.get("benchmark", old.benchmark) != old.benchmark:
        raise InputError(
            f"{workspace.root} holds another job "
            f"({old.benchmark or old.tasks or 'its own tasks'}). "
            "Name a new workspace with -w DIR."
        )
