"""The one answer to "is this score still valid?".

The rollout cache, the scorecards, `status`, the report and `export` all go by an experiment's
fingerprint. It is worked out from files alone, so that a reader need not run the user's code.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from wikiskill.agents.images import image_names
from wikiskill.agents.registry import agent_name, agent_type
from wikiskill.clients.registry import client_named
from wikiskill.core.prompts import Prompts
from wikiskill.core.record import Files, Record
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.evaluation.user_code import Code, code_names, code_of, is_object
from wikiskill.graders.registry import CHECK_GRADERS, grader_type
from wikiskill.graders.rubric import read_rubric
from wikiskill.models.limits import is_small
from wikiskill.models.model import fingerprint_of
from wikiskill.tasks.labels import known_labels
from wikiskill.util.hashing import digest
from wikiskill.workspace import portable
from wikiskill.workspace.layout import Workspace, saving

EXPERIMENT = "results/experiment.json"
SCORED_SETTINGS = {
    "adapt",
    "agent_timeout",
    "environment",
    "instruction",
    "max_steps",
    "retrieval",
    "rubric",
    "search_url",
    "skill_budget",
    "tolerance",
}


class Experiment(Record):
    """Everything besides the task and the skills that a score depends on."""

    settings: dict[str, Any]
    labels: list[str]
    code: dict[str, Code]
    """The agent, the grader and the environment."""
    model: list[str] | None
    """Digests of the agent's model and prompts. None where the agent brings its own."""
    judge: list[str] | None
    has_customer: bool

    @classmethod
    def of(
        cls,
        settings: Settings,
        labels: Sequence[str],
        prompts: Prompts,
        code: Mapping[str, Code],
        has_customer: bool,
        tasks: Sequence[Task] = (),
    ) -> "Experiment":
        model = judge = None
        if agent_type(settings).calls_model:
            templates = prompts.fingerprint(f"agent/{agent_name(settings)}*")
            model = [fingerprint_of(settings.role("model")), templates]
            if agent_name(settings) == "single" and is_small(settings.role("model")):
                model.append(prompts.fingerprint("agent/small*"))
            if agent_name(settings) == "single" and any(map(image_names, tasks)):
                model.append("with images")  # Version 0.1 did not send them.
        if grader_type(settings).calls_judge or has_customer:
            judge = [fingerprint_of(settings.role("judge")), prompts.fingerprint("judge/*")]
            has_rubric = grader_type(settings).calls_judge and read_rubric(settings.rubric)
            if has_rubric or settings.grader in CHECK_GRADERS:
                judge.append(prompts.fingerprint("rubric/*"))
        scored = settings.model_dump(include=SCORED_SETTINGS)
        # Even when empty: scores saved without it were made with the user's home skills loaded.
        if client_named(settings.agent or ""):
            scored["agent_args"] = settings.agent_args
        return cls(
            settings=scored,
            labels=list(labels),
            code=dict(code),
            model=model,
            judge=judge,
            has_customer=has_customer,
        )

    @property
    def fingerprint(self) -> str:
        """Saved workspaces are keyed by this, so the order and form of its parts are fixed."""
        code = [self.code[setting].digest for setting in ("agent", "grader", "environment")]
        return digest(self.settings, self.labels, *code, self.model or False, self.judge or False)

    def changes_in(self, newer: "Experiment") -> list[str]:
        """What makes the newer one another experiment, in words."""
        changes = [f"`{n}`" for n, value in newer.settings.items() if self.settings.get(n) != value]
        for setting, code in self.code.items():
            other = newer.code[setting]
            if code.digest != other.digest:
                inputs = code.changed_in(other) if code.name == other.name else []
                where = f" ({inputs[0].partition('[')[0]})" if inputs else ""
                changes.append(f"the {setting}{where}")
        if self.labels != newer.labels:
            changes.append("the list of labels")
        if self.model != newer.model:
            changes.append("the agent's model or prompt")
        if self.judge != newer.judge:
            changes.append("the judge's model or prompt")
        return changes


def setup_of(fingerprint: str, tasks: Sequence[Task], repeats: int) -> str:
    """An experiment on one split. Scorecards are comparable only while this stays the same."""
    return digest(fingerprint, digest(sorted(task.model_dump_json() for task in tasks)), repeats)


def saved_experiment(workspace: Workspace) -> Experiment | None:
    """That of the latest run with the workspace's own settings."""
    saved = workspace.record(EXPERIMENT, Experiment)
    return _renamed(saved, portable.absolute, workspace.root) if saved else None


def saving_experiment(workspace: Workspace, experiment: Experiment) -> Files:
    return saving(EXPERIMENT, _renamed(experiment, portable.relative, workspace.root))


def _renamed(experiment: Experiment, change: Callable[[str, Path], str], root: Path) -> Experiment:
    code = {
        setting: part.model_copy(update={"name": change(part.name, root)})
        for setting, part in experiment.code.items()
    }
    return experiment.model_copy(update={"code": code})


def current_experiment(workspace: Workspace) -> Experiment | None:
    """What a run would use now. None if only importing the user's code could tell."""
    settings, saved = workspace.settings(), saved_experiment(workspace)
    code = {}
    for setting, name in code_names(settings).items():
        known = saved.code[setting] if saved else None
        if known and known.name == name and known.is_unchanged(workspace.root):
            code[setting] = known
        elif is_object(name):
            return None
        else:
            code[setting] = code_of(setting, settings, {}, workspace.root, released=saved is None)
    has_customer = saved.has_customer if saved else settings.environment == "tau"
    splits, prompts = workspace.splits(), Prompts(workspace.root / "prompts")
    tasks = [task for split in splits.values() for task in split]
    return Experiment.of(
        settings, known_labels(settings, splits), prompts, code, has_customer, tasks
    )
