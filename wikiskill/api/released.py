"""Adapters for scripts that were written against the signatures of version 0.1."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiskill.agents import Agent
from wikiskill.api.components import Components
from wikiskill.api.preparation import Preparation
from wikiskill.core.prompts import Prompts
from wikiskill.core.settings import Settings
from wikiskill.evaluation.runner import Runner
from wikiskill.evaluation.user_code import load_objects
from wikiskill.graders import Grader, GraderInputs
from wikiskill.graders.registry import grader_name, grader_type
from wikiskill.models.budget import Budget
from wikiskill.models.meter import Meter
from wikiskill.models.pool import ModelPool


class Parts:
    """`Components`, each built on first use."""

    def __init__(
        self,
        settings: Settings,
        root: Path,
        labels: Sequence[str],
        meter: Meter,
        objects: Mapping[str, Any] | None = None,
    ) -> None:
        self.settings, self.root, self.labels, self.meter = settings, root, labels, meter
        self.prompts = Prompts(root / "prompts")
        self._pool = ModelPool(settings, objects or {}, Budget(meter))
        self.model, self.models, self.aclose = self._pool.get, self._pool.built, self._pool.aclose

    @cached_property
    def runner(self) -> Runner:
        return Components.build(self.root, self.labels, self._pool).runner

    @property
    def agent(self) -> Agent:
        return self.runner.agent

    @cached_property
    def grader(self) -> Grader:
        settings = self.settings
        target = load_objects(settings, self._pool.objects).get("grader")
        return grader_type(settings).build(
            GraderInputs(
                grader_name(settings), settings, self.labels, self.prompts, self._pool, None, target
            )
        )


def wire(plan: Preparation, meter: Meter, learns: bool) -> Parts:
    return Parts(plan.settings, plan.workspace.root, plan.labels, meter, plan.objects)
