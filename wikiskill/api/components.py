"""From settings to objects, through the registry of each seam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.registry import agent_type
from wikiskill.core.prompts import Prompts
from wikiskill.core.settings import ROLES, Settings
from wikiskill.environments import EnvironmentContext, EnvironmentType
from wikiskill.evaluation.runner import Runner
from wikiskill.evaluation.user_code import load_objects
from wikiskill.graders import GraderInputs
from wikiskill.graders.registry import grader_name, grader_type
from wikiskill.models.pool import ModelPool
from wikiskill.system.sandbox import Sandbox
from wikiskill.tasks.labels import told_labels
from wikiskill.util.redact import Redactor


@dataclass(frozen=True)
class Components:
    """The agent and the grader that a workspace's settings describe, ready to run."""

    root: Path
    labels: Sequence[str]
    prompts: Prompts
    models: ModelPool
    objects: Mapping[str, Any]
    """The user's Python objects, by the setting that names each."""
    runner: Runner
    agent_type: type[Agent]
    has_shell: bool
    has_customer: bool

    @classmethod
    def build(cls, root: Path, labels: Sequence[str], models: ModelPool) -> "Components":
        settings, prompts = models.settings, Prompts(root / "prompts")
        objects = load_objects(settings, models.objects)
        kind = agent_type(settings)
        environment = EnvironmentType.named(settings.environment or "folder")
        sandbox = None
        if kind.has_environment and environment.needs_sandbox:
            sandbox = _checked_sandbox(settings, root)
        context = EnvironmentContext(
            root, sandbox or Sandbox(), settings.search_url, lambda: (models.get("judge"), prompts)
        )
        agent = kind.build(
            AgentInputs(
                settings,
                told_labels(settings, labels),
                prompts,
                models,
                environment.factory,
                context,
                objects.get("agent"),
            )
        )
        grader = grader_type(settings).build(
            GraderInputs(
                grader_name(settings),
                settings,
                labels,
                prompts,
                models,
                sandbox,
                objects.get("grader"),
            )
        )
        has_customer = kind.has_environment and environment.needs_customer
        if has_customer:
            models.get("judge")  # So that a bad setting is found before the first task.
        roles = [settings.role(name) for name in ROLES]
        redact = Redactor(
            v or "" for role in roles for v in (role.key_variable, *role.header_variables)
        )
        return cls(
            root=root,
            labels=labels,
            prompts=prompts,
            models=models,
            objects=objects,
            runner=Runner(agent, grader, root, redact, settings.retries),
            agent_type=kind,
            has_shell=kind.has_shell or sandbox is not None,
            has_customer=has_customer,
        )


def _checked_sandbox(settings: Settings, root: Path) -> Sandbox:
    sources = [(root / path).resolve() for path in (settings.tasks, settings.data) if path]
    sandbox = Sandbox(settings.sandbox, [root, *sources])
    sandbox.check()
    return sandbox
