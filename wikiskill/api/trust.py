"""A workspace from someone else is data, until its user has seen what a run of it would do."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from wikiskill.agents.registry import AGENTS
from wikiskill.api.options import portable
from wikiskill.core import plugins
from wikiskill.core.checks import Checks, Container, Repository
from wikiskill.core.errors import InputError
from wikiskill.core.settings import ROLES, Role, Settings
from wikiskill.core.task import Task
from wikiskill.graders.custom import COMMAND
from wikiskill.models.providers.makers import maker_of
from wikiskill.models.specs import key_variable_of
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line, printable
from wikiskill.workspace.layout import Workspace
from wikiskill.workspace.ownership import OWN, approval, approve

_RUNNING_CHECKS = ("command", "tests", "same-effect")


def is_foreign(workspace: Workspace) -> bool:
    return workspace.exists and approval(workspace) != OWN


def with_flags(workspace: Workspace, saved: Settings, changes: Mapping[str, Any]) -> Settings:
    """`--base-url` beats the model's own address, and in another's workspace every role's."""
    if not (address := changes.get("base_url")):
        return saved.updated(changes)
    replaced = ROLES if is_foreign(workspace) else ROLES[:1]
    moved = [name for name in replaced if getattr(saved, name).base_url]
    for name in moved:
        fields = getattr(saved, name).model_dump(exclude_unset=True, exclude={"base_url"})
        saved = saved.model_copy(update={name: Role(**fields)})
    settings = saved.updated(changes)
    # The shared address is for openai: and ollama:. Any other provider needs it as its own.
    is_unused = all(settings.role(name).base_url != address for name in ROLES)
    for name in ROLES:
        role = settings.role(name)
        is_meant = is_unused or (name in moved and name not in changes)
        if is_meant and maker_of(role.spec or "") and not role.base_url:
            settings = settings.updated({name: {"base_url": address}})
            is_unused = False
    return settings


def confirm(workspace: Workspace, options: Mapping[str, Any]) -> None:
    """Lists it before the first run, and again once it changes. At a terminal, it asks."""
    workspace.check_place()
    if not workspace.exists or (approved := approval(workspace)) == OWN:
        return
    given = {name: value for name, value in options.items() if value is not None}
    changes, _ = portable(given, workspace.root)
    settings = with_flags(workspace, workspace.settings(), changes)
    tasks = [task for split in workspace.splits().values() for task in split]
    actions = _of_settings(settings) + _of_tasks(tasks)
    if not tasks and not (workspace.root / ".git").exists() and not workspace.git.is_attached:
        # Only a settings file, which its user has most likely written to start from.
        _show(f"A run of {workspace.root} will:", actions)
        approve(workspace, OWN)
        return
    for path in [workspace.root / "prompts", *workspace.root.glob("prompts/**/*")]:
        workspace.inside(str(path.relative_to(workspace.root)))
    if approved == digest(actions):
        return
    _show(f"{workspace.root} was made elsewhere. A run of it will:", actions)
    if sys.stdin.isatty() and sys.stderr.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was run. Edit wikiskill.yaml, or give your own flags.")
    approve(workspace, digest(actions))


def _show(title: str, actions: Sequence[str]) -> None:
    print(printable("\n".join([title, *(f"- {action}" for action in actions)])), file=sys.stderr)


def _of_settings(settings: Settings) -> list[str]:
    actions = []
    if settings.agent and settings.agent not in AGENTS:
        actions.append(f"Run as the agent: {settings.agent} {settings.agent_args}".strip())
    for name in ("grader", "environment", "strategy"):
        value = getattr(settings, name) or ""
        if value.startswith(COMMAND) or plugins.is_reference(value):
            actions.append(f"Run as the {name}: {value}")
    if settings.benchmark:
        actions.append(f"Run the loader of the benchmark {settings.benchmark}")
    if settings.tasks:
        actions.append(f"Read tasks from {settings.tasks}, and run any checks that it has")
    if settings.rubric:
        actions.append(f"Send the judge this rubric: {one_line(settings.rubric)}")
    if not settings.sandbox:
        actions.append("Run a model's commands without a sandbox")
    if settings.search_url:
        actions.append(f"Send searches to {settings.search_url}")
    roles = [role for role in map(settings.role, ROLES) if role.spec]
    return list(dict.fromkeys([*actions, *map(_of_role, roles)]))


def _of_role(role: Role) -> str:
    provider, _, name = (role.spec or "").partition(":")
    if provider in ("local", "python") or not name:
        return f"Use the model {role.spec}"
    variables = " and ".join([key_variable_of(role), *role.header_variables])
    server = role.base_url or f"the usual server for {provider}"
    more = f", with {shlex.quote(str(role.extra_body))}" if role.extra_body else ""
    return f"Send {variables} to {server}, for {name}{more}"


def _of_tasks(tasks: Sequence[Task]) -> list[str]:
    actions = []
    for task in tasks:
        checks = [check for check in Checks.of(task).checks if check.kind in _RUNNING_CHECKS]
        actions += [f"Run as a check: {check.values[0]}" for check in checks]
        if repository := Repository.of(task):
            actions.append(f"Check out {repository.repo}")
        if container := Container.of(task):
            actions.append(f"Start a container from {container.image or 'the files of a task'}")
        actions += [f"Run as a set-up: {p.setup}" for p in (repository, container) if p and p.setup]
    return list(dict.fromkeys(actions))
