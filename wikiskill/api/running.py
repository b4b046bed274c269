"""An open workspace with its objects built: what `evolve`, `eval` and `compact` run on."""

import contextlib
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wikiskill.agents.graph import is_graph
from wikiskill.agents.registry import agent_name
from wikiskill.api.components import Components
from wikiskill.api.experiment_log import ExperimentLog
from wikiskill.api.preparation import Preparation, prepare
from wikiskill.api.task_needs import is_trigger_set
from wikiskill.api.trust import confirm
from wikiskill.core import plugins
from wikiskill.core.errors import InputError, RunError
from wikiskill.core.progress import Progress
from wikiskill.core.settings import ROLES
from wikiskill.core.task import Split
from wikiskill.evaluation.error_policy import ErrorPolicy
from wikiskill.evaluation.rollouts import Rollouts, TrainingRollouts
from wikiskill.evaluation.runner import RolloutFunction
from wikiskill.evaluation.validator import Validator
from wikiskill.graders.registry import CHECK_GRADERS, GRADERS, grader_name
from wikiskill.learning.loop import Loop
from wikiskill.learning.recorder import Recorder
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Meter
from wikiskill.models.pool import ModelPool
from wikiskill.models.specs import check_spec
from wikiskill.report.readme import withdraw_stale_verdict
from wikiskill.strategies import STRATEGIES, Resources, Strategy, needs_optimizer
from wikiskill.system.commands import check_program
from wikiskill.tasks.labels import told_labels
from wikiskill.wiki.pages import Wiki
from wikiskill.workspace.layout import Workspace


@dataclass
class Run:
    """A locked workspace, with everything that scoring and learning on it need."""

    plan: Preparation
    components: Components
    rollouts: Rollouts
    recorder: Recorder

    def validator(self, split: Split) -> Validator:
        plan = self.plan
        seen = [*plan.splits["train"], *plan.splits["validation"]]
        return Validator(
            split, plan.splits[split], self.rollouts, plan.workspace, plan.settings.repeats, seen
        )

    async def loop(self) -> Loop:
        plan, components = self.plan, self.components
        training = plan.splits["train"]
        if is_trigger_set(training) and not len(plan.workspace.skills()):
            raise InputError("A trigger set tests a skill's description. Add --skill DIR.")
        # The task file and the benchmark's data hold the held-out tasks too.
        changes: dict[str, Any] = {"tasks": None, "data": None}
        if model := components.models.built.get("model"):  # The task must fit beside the skill.
            changes["max_skill_chars"] = min(plan.settings.max_skill_chars, model.prompt_chars // 2)
        validation = len(plan.splits["validation"]) * plan.settings.repeats
        resources = Resources(
            settings=plan.settings.model_copy(update=changes),
            tasks=training,
            labels=told_labels(plan.settings, components.labels),
            wiki=Wiki(plan.workspace),
            prompts=components.prompts,
            rollouts=TrainingRollouts(self.rollouts, training, validation),
            optimizer=lambda: components.models.get("optimizer"),
            has_shell=components.has_shell,
            has_state=components.agent_type.has_state,
            agent=await components.runner.agent.describe(training[0]),
            grading=components.runner.grader.describe(),
            scores_loading=is_trigger_set(training),
            takes_new_tasks=(
                agent_name(plan.settings) == "single"
                and grader_name(plan.settings) in GRADERS
                and all(task.answer and not task.stored and not task.data for task in training)
            ),
        )
        return Loop(
            strategy_of(plan),
            resources,
            self.validator("validation"),
            self.validator("test"),
            self.recorder,
        )


def strategy_of(plan: Preparation) -> Strategy:
    found = plan.objects.get("strategy")
    if found is None:
        found = plugins.resolve("strategy", plan.settings.strategy, STRATEGIES)
    strategy: Strategy = found() if isinstance(found, type) else found
    return strategy


def check_names(plan: Preparation) -> None:
    """What can be checked while a model or an extra may still be missing."""
    strategy_of(plan)
    for role in ROLES:
        if spec := plan.settings.role(role).spec:
            check_spec(spec)
    check_program(plan.settings.agent or "")


def build_components(plan: Preparation, budget: Budget, cache: Cache, learns: bool) -> Components:
    """Builds every object, so that a bad setting is found before anything is saved or spent."""
    models = ModelPool(plan.settings, plan.objects, budget, cache)
    components = Components.build(plan.workspace.root, plan.labels, models)
    if learns and (needs_optimizer(strategy_of(plan)) or plan.settings.controls):
        models.get("optimizer")
    if plan.settings.max_cost is not None or plan.settings.max_run_cost is not None:
        for name, model in models.built.items():
            if model.channel.price is None:
                raise _unknown_price(model.spec, f"{name}: {{price: {{input: 1, output: 4}}}}")
        is_priced = components.agent_type.calls_model or is_graph(components.objects.get("agent"))
        if not is_priced and plan.settings.agent_price is None:
            raise _unknown_price("a run of your agent", "agent_price: {call: 0.01}")
    return components


def _unknown_price(what: str, example: str) -> InputError:
    return InputError(
        f"--max-cost needs the price of {what}, which is unknown, and so does --max-run-cost. Use "
        "--max-calls or --max-run-calls, or run "
        f"`wikiskill init` and give the price in wikiskill.yaml, as in `{example}`."
    )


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
        confirm(workspace, options)
        is_new = not workspace.private.exists()
        if not is_new:
            stack.enter_context(workspace.locked())
        plan = prepare(workspace, options, reread=learns)
        if is_new:  # Bad input must leave no half-made workspace behind.
            build_components(plan, Budget(), Cache(), learns)
            stack.enter_context(workspace.locked())
        settings = plan.settings
        journal = Journal(workspace.private / "journal.sqlite")
        stack.callback(journal.close)
        meter, cache = Meter(journal, progress, workspace.usage()), Cache(journal)
        max_rollouts = settings.max_rollouts if learns else None
        budget = Budget(meter, settings.max_calls, settings.max_cost, max_rollouts)
        budget = budget.for_one_run(settings.max_run_calls, settings.max_run_cost)
        components = build_components(plan, budget, cache, learns)
        stack.push_async_callback(components.models.aclose)
        own_settings = settings if learns else workspace.settings()
        log = ExperimentLog(workspace, components, own_settings, plan.tasks)
        for note in [*plan.notes, *log.notes()]:
            progress.note(note)
        if learns:
            plan.commit(log.files())
        else:
            workspace.commit(log.files(), "Record the agent and the grader")
        withdraw_stale_verdict(workspace)
        attempt: RolloutFunction = components.runner
        if ray:
            from wikiskill.api.cluster import on_ray

            attempt = await stack.enter_async_context(on_ray(ray, components))
        reads_reply = settings.grader in GRADERS and settings.grader not in CHECK_GRADERS
        graded_on_reply = reads_reply and not components.agent_type.has_environment
        rollouts = Rollouts(
            attempt,
            log.experiment.fingerprint,
            budget,
            cache,
            progress,
            settings.concurrency,
            workspace.trace,
            components.runner.redact,
            components.labels,
            ErrorPolicy(settings.max_error_share, graded_on_reply),
            log.regrading(),
        )
        try:
            yield Run(plan, components, rollouts, Recorder(workspace, meter))
        except OSError:  # The disk could not take the record either.
            raise
        except BaseException:
            _record_outputs(log)
            raise
        _record_outputs(log)


def _record_outputs(log: ExperimentLog) -> None:
    log.workspace.commit(log.files_after_run(), "Note what the agent and the grader write to")


@contextlib.contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"{error}. Free some disk space or fix the permissions; the same command resumes."
        ) from error


def progress_for(progress: Progress | bool) -> Progress:
    from wikiskill.system.terminal import for_stderr

    if progress is True:
        return for_stderr()
    return progress or Progress()
