"""An open workspace with everything wired: what `evolve`, `eval` and `compact` run on."""

import contextlib
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wikiskill.api.components import Components
from wikiskill.api.preparation import Preparation, prepare
from wikiskill.core import plugins
from wikiskill.core.errors import InputError, RunError
from wikiskill.core.progress import Progress
from wikiskill.core.settings import ROLES
from wikiskill.core.task import Split
from wikiskill.evaluation.rollouts import RolloutFunction, Rollouts
from wikiskill.evaluation.validator import Validator
from wikiskill.learning.loop import Loop
from wikiskill.learning.recorder import Recorder
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Meter
from wikiskill.models.specs import check_spec
from wikiskill.strategies import STRATEGIES, Resources, Strategy
from wikiskill.system.commands import check_program
from wikiskill.wiki.pages import Wiki
from wikiskill.workspace.layout import Workspace


@dataclass
class Run:
    plan: Preparation
    components: Components
    rollouts: Rollouts
    recorder: Recorder

    def validator(self, split: Split) -> Validator:
        plan = self.plan
        return Validator(
            split, plan.splits[split], self.rollouts, plan.workspace, plan.settings.repeats
        )

    def loop(self) -> Loop:
        plan, components = self.plan, self.components
        resources = Resources(
            settings=plan.settings,
            tasks=plan.splits["train"],
            labels=components.labels,
            wiki=Wiki(plan.workspace),
            prompts=components.prompts,
            rollouts=self.rollouts,
            optimizer=lambda: components.model("optimizer"),
            has_shell=components.has_shell,
            has_state=components.kind == "state",
        )
        return Loop(
            strategy_of(plan),
            resources,
            self.validator("validation"),
            self.validator("test"),
            self.recorder,
        )


def strategy_of(plan: Preparation) -> Strategy:
    found = plan.objects.get("strategy") or plugins.resolve(
        "strategy", plan.settings.strategy, STRATEGIES
    )
    strategy: Strategy = found() if isinstance(found, type) else found
    return strategy


def check_names(plan: Preparation) -> None:
    """What can be checked while a model or an extra may still be missing."""
    strategy_of(plan)
    for role in ROLES:
        if spec := plan.settings.role(role).spec:
            check_spec(spec)
    check_program(plan.settings.agent or "")


def build_components(plan: Preparation, meter: Meter, learns: bool) -> Components:
    """Builds every part, so that a bad setting is found before anything is saved or spent."""
    components = Components(plan.settings, plan.workspace.root, plan.labels, meter, plan.objects)
    assert components.runner
    if learns and getattr(strategy_of(plan), "needs_optimizer", True):
        components.model("optimizer")
    if plan.settings.max_cost is not None:
        unpriced = {
            f"{name}: {{price: {{input: 1, output: 4}}}}": m.spec
            for name, m in components.models.items()
            if m.channel.price is None
        }
        if components.kind in ("client", "command", "python") and plan.settings.agent_price is None:
            unpriced["agent_price: {call: 0.01}"] = "a run of your agent"
        for example, what in unpriced.items():
            raise InputError(
                f"--max-cost needs the price of {what}, which is unknown. Use --max-calls, or run "
                f"`wikiskill init` and give the price in wikiskill.yaml, as in `{example}`."
            )
    return components


@contextlib.asynccontextmanager
async def opened(
    workspace: Workspace,
    options: Mapping[str, Any],
    progress: Progress,
    learns: bool,
    ray: str | None = None,
) -> AsyncIterator[Run]:
    """With `learns`, the options are saved and the task file is read again."""
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(disk_errors())
        is_new = not workspace.private.exists()
        if not is_new:
            stack.enter_context(workspace.locked())
        plan = prepare(workspace, options, reread=learns)
        if is_new:  # Bad input must leave no half-made workspace behind.
            build_components(plan, Meter(Journal(), Progress()), learns)
            stack.enter_context(workspace.locked())
        settings = plan.settings
        journal = stack.enter_context(
            contextlib.closing(Journal(workspace.private / "journal.sqlite"))
        )
        meter = Meter(journal, progress, workspace.usage(), settings.max_calls, settings.max_cost)
        components = build_components(plan, meter, learns)
        stack.push_async_callback(components.aclose)
        for note in plan.notes:
            progress.note(note)
        if learns:
            plan.commit()
        attempt: RolloutFunction = components.runner
        if ray:
            from wikiskill.api.cluster import on_ray

            attempt = await stack.enter_async_context(on_ray(ray, components))
        rollouts = Rollouts(
            attempt,
            components.fingerprint,
            meter,
            progress,
            settings.concurrency,
            workspace.trace,
            settings.max_rollouts if learns else None,
        )
        yield Run(plan, components, rollouts, Recorder(workspace, meter))


@contextlib.contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"{error}. Free some disk space or fix the permissions; the same command resumes."
        ) from error
