"""From settings to objects: models, the agent and the grader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiskill.agents import Agent
from wikiskill.agents.command import ClientAgent, CommandAgent
from wikiskill.agents.function import PythonAgent
from wikiskill.agents.retrieval import Retrieving
from wikiskill.agents.single import SingleCall
from wikiskill.agents.state_agent import StateAgent
from wikiskill.agents.tools import ToolAgent
from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.errors import InputError
from wikiskill.core.plugins import PYTHON, object_name
from wikiskill.core.prompts import Prompts
from wikiskill.core.settings import Settings
from wikiskill.environments import ENVIRONMENTS, EnvironmentContext
from wikiskill.evaluation.rollouts import Runner
from wikiskill.graders import Grader
from wikiskill.graders.choosing import COMMAND, TEXT_GRADERS, from_object, spelled_out
from wikiskill.graders.custom import CommandGrader
from wikiskill.graders.judge import Judge
from wikiskill.models.channel import Channel
from wikiskill.models.meter import Meter
from wikiskill.models.model import Model
from wikiskill.models.specs import chat_model
from wikiskill.system.commands import check_program, command_fingerprint
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor


@dataclass
class Components:
    settings: Settings
    root: Path
    labels: Sequence[str]
    meter: Meter
    objects: Mapping[str, Any] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.root / "prompts")

    def model(self, name: str) -> Model:
        if name not in self.models:
            role = self.settings.role(name)
            if role.spec is None:
                flag = "--model" if name == "model" else "--optimizer"
                raise InputError(f"No {name} is set. Add {flag} SPEC, such as {flag} openai:NAME.")
            given = [chat for chat in self.objects.values() if object_name(chat) == role.spec]
            chat = given[0] if given else chat_model(role)
            channel = Channel(
                chat, role, self.meter, self.settings.retries, self.settings.concurrency
            )
            self.models[name] = Model(channel)
        return self.models[name]

    @cached_property
    def kind(self) -> str:
        """single, tools, state, client, python or command."""
        name = self.settings.agent or ("tools" if self.settings.environment else "single")
        if name in ("single", "tools", "state"):
            return name
        return (
            "client"
            if client_named(name)
            else "python"
            if plugins.is_reference(name)
            else "command"
        )

    @cached_property
    def environment(self) -> Any:
        if self.kind not in ("tools", "state"):
            return None
        return plugins.resolve("environment", self.settings.environment or "folder", ENVIRONMENTS)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        if not getattr(self.environment, "needs_sandbox", False):
            return None
        sources = [
            (self.root / p).resolve() for p in (self.settings.tasks, self.settings.data) if p
        ]
        sandbox = Sandbox(self.settings.sandbox, [self.root, *sources])
        sandbox.check()
        return sandbox

    @property
    def has_shell(self) -> bool:
        return self.kind in ("client", "command") or self.sandbox is not None

    @cached_property
    def agent(self) -> Agent:
        settings, name = self.settings, self.settings.agent or ""
        if self.kind == "python":
            target = self._object("agent", name)
            return PythonAgent(
                target() if isinstance(target, type) else target, self.meter, settings.agent_price
            )
        if self.kind in ("client", "command"):
            check_program(name)
            program = ClientAgent if self.kind == "client" else CommandAgent
            return program(
                name, settings.instruction, settings.agent_timeout, self.meter, settings.agent_price
            )
        if settings.retrieval == "load" and self.kind != "tools":
            raise InputError("`retrieval: load` needs --agent tools. Use bm25 or embeddings.")
        agent = self._own_agent()
        return (
            agent
            if settings.retrieval == "load"
            else Retrieving(agent, settings.skill_budget, settings.retrieval)
        )

    def _own_agent(self) -> Agent:
        settings = self.settings
        basics = self.model("model"), self.prompts, settings.instruction
        if self.kind == "single":
            return SingleCall(*basics, self.labels)
        context = EnvironmentContext(
            self.root,
            self.sandbox or Sandbox(),
            settings.search_url,
            lambda: (self.model("judge"), self.prompts),
        )
        episode = *basics, self.environment, context, settings.max_steps
        if self.kind == "state":
            return StateAgent(*episode, adapt=settings.adapt)
        return ToolAgent(*episode, settings.skill_budget if settings.retrieval == "load" else None)

    @cached_property
    def grader_name(self) -> str:
        return spelled_out(self.settings.grader or "exact")

    @cached_property
    def grader(self) -> Grader:
        name, settings = self.grader_name, self.settings
        if name in TEXT_GRADERS:
            return TEXT_GRADERS[name](settings, self.labels)
        if name == "judge":
            return Judge(self.model("judge"), self.prompts, settings.rubric)
        if name.startswith(COMMAND):
            check_program(command := name.removeprefix(COMMAND))
            return CommandGrader(command, settings.agent_timeout, self.sandbox)
        return from_object(self._object("grader", name))

    @cached_property
    def runner(self) -> Runner:
        keys = [
            self.settings.role(role).key_variable or "" for role in ("model", "optimizer", "judge")
        ]
        if getattr(self.environment, "needs_customer", False):
            self.model("judge")
        return Runner(self.agent, self.grader, self.root, Redactor(keys))

    @cached_property
    def fingerprint(self) -> str:
        """Everything besides the task and the skills that a score depends on."""
        chosen = {"instruction", "environment", "max_steps", "adapt", "skill_budget", "retrieval"}
        chosen |= {"rubric", "tolerance", "agent_timeout", "search_url"}
        uses_judge = self.grader_name == "judge" or getattr(
            self.environment, "needs_customer", False
        )
        own_agent = self.kind in ("single", "tools", "state")
        return digest(
            self.settings.model_dump(include=chosen),
            self.labels,
            self._code("agent", self.settings.agent or "", self.kind == "command"),
            self._code("grader", self.grader_name, self.grader_name.startswith(COMMAND)),
            self._code("environment", self.settings.environment or "", False),
            own_agent
            and [self.model("model").fingerprint, self.prompts.fingerprint(f"agent/{self.kind}*")],
            uses_judge and [self.model("judge").fingerprint, self.prompts.fingerprint("judge/*")],
        )

    async def aclose(self) -> None:
        for model in self.models.values():
            await model.aclose()

    def _code(self, setting: str, name: str, is_command: bool) -> str:
        if is_command:
            return command_fingerprint(name.removeprefix(COMMAND))
        is_object = plugins.is_reference(name) and not client_named(name)
        return plugins.fingerprint(self._object(setting, name)) if is_object else name

    def _object(self, setting: str, name: str) -> Any:
        if setting in self.objects:
            return self.objects[setting]
        if name.startswith(PYTHON):
            raise InputError(
                f"This workspace's {setting} was a Python object. Pass it again, or name one "
                f"with --{setting}."
            )
        return plugins.load(name)
