"""The settings that tasks with their own checks call for, where the user has not chosen."""

from collections.abc import Sequence
from typing import Any

from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.checks import Check, Checks, Container, Repository, has_own_checks
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders.registry import CHECK_GRADERS, TEXT_GRADERS
from wikiskill.util.text import plural

_ON_THE_WORK = {"file-exists", "tool-used", "tool-order", "skill-loaded", "command", "tests"}


def suited(settings: Settings, tasks: Sequence[Task]) -> tuple[Settings, list[str]]:
    """With the notes that say what was chosen."""
    own = [task for task in tasks if has_own_checks(task)]
    checks = [check for task in own for check in Checks.of(task).checks]
    changes: dict[str, Any] = {}
    notes = []
    if checks and settings.grader in (None, *CHECK_GRADERS):
        is_judged = any(check.kind == "judge" for check in checks)
        changes["grader"] = "judged-checks" if is_judged else "checks"
    elif checks:
        notes.append(f"Warning: --grader {settings.grader} is used in place of the tasks' checks.")
    elif settings.grader in CHECK_GRADERS:
        raise InputError("These tasks have no checks of their own. Choose another --grader.")
    if own and settings.grader in TEXT_GRADERS and not all(task.answer for task in own):
        raise InputError(
            f"--grader {settings.grader} needs an answer for each task, and some have none. "
            "Use --grader checks."
        )
    in_folder = [task for task in own if _needs_folder(task)]
    if in_folder and not settings.agent and not settings.environment:
        changes["agent"] = "tools"
        notes.append("Agent: tools, as these tasks need a folder or tools. --agent changes it.")
    elif in_folder and settings.agent == "single":
        notes.append(
            f"Warning: --agent single has no folder and no tools, so it cannot do "
            f"{plural(len(in_folder), 'task')}. Use --agent tools, or a coding client."
        )
    client = client_named(settings.agent or "")
    if client and client.shell_arguments and not settings.agent_args and any(map(_is_code, own)):
        notes.append(
            f"{settings.agent} can edit files, but not run tests. To let it run any command on "
            f"this machine, add --agent-args='{client.shell_arguments}'."
        )
    if checks and is_trigger_set(tasks) and settings.agent and not _tells_loading(settings.agent):
        raise InputError(
            f"A trigger set scores whether a skill was loaded, which --agent {settings.agent} does "
            "not say. Use --agent tools, or a coding client."
        )
    if changes.get("agent", settings.agent) == "tools" and any(map(_is_on_loading, checks)):
        changes |= {"retrieval": "load", "skill_budget": 1}
    return settings.updated(changes) if changes else settings, notes


def is_trigger_set(tasks: Sequence[Task]) -> bool:
    return all(
        [check.kind for check in Checks.of(task).checks] == ["skill-loaded"] for task in tasks
    )


def _tells_loading(agent: str) -> bool:
    """A Python agent may return an `Attempt` with its `skills_used`."""
    return agent == "tools" or bool(client_named(agent)) or plugins.is_reference(agent)


def _is_code(task: Task) -> bool:
    return bool(Repository.of(task) or Container.of(task))


def _needs_folder(task: Task) -> bool:
    if task.files or _is_code(task):
        return True
    return any(check.file or check.kind in _ON_THE_WORK for check in Checks.of(task).checks)


def _is_on_loading(check: Check) -> bool:
    names_skill = check.kind in ("tool-used", "tool-order") and "Skill" in check.values[::2]
    return names_skill or check.kind == "skill-loaded"
