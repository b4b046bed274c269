"""`--dry-run`: what a run would take, with no model call and no change."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from wikiskill.agents.registry import agent_type
from wikiskill.api.preparation import Preparation, prepare
from wikiskill.api.running import build_components
from wikiskill.api.trust import is_foreign
from wikiskill.core.record import Record
from wikiskill.core.settings import Role, Settings
from wikiskill.graders.registry import grader_type
from wikiskill.learning.controls import CONTROLS
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.limits import is_small
from wikiskill.models.prices import cost_of, price_of
from wikiskill.strategies.wikiskill.racing import trial_size
from wikiskill.strategies.wikiskill.trying import TASKS_A_TRY
from wikiskill.util.text import CHARS_A_TOKEN
from wikiskill.workspace.layout import Workspace, locate

# Assumptions, all stated in docs/budgets.md.
SKILL_TOKENS, REPLY_TOKENS, LABEL_TOKENS = 500, 200, 10
STEPS_A_TASK, TOKENS_A_STEP = 8, 1000
OPTIMIZER_CALLS, OPTIMIZER_TOKENS, SMALL_OPTIMIZER_TOKENS = 8, (8000, 600), (250, 30)
CALL_SECONDS, OPTIMIZER_SECONDS, PROGRAM_SECONDS = 2.0, 8.0, 20.0


class Estimate(Record):
    """The most that a run should take, as `evolve --dry-run` prints it."""

    dry_run: bool = True
    iterations: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    notes: list[str]

    def lines(self) -> list[str]:
        cost = (
            "an unknown cost (give `price` in wikiskill.yaml)"
            if self.cost is None
            else f"${self.cost:.2f}"
        )
        return [
            *self.notes,
            f"Estimate for {self.iterations} iterations and the final test: {self.calls:,} calls, "
            f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out, {cost}, "
            f"{max(self.seconds / 60, 1):.0f} min.",
            "That assumes no reuse and no early stop, so most runs take less. Nothing was changed.",
        ]


@dataclass(frozen=True)
class Calls:
    """A number of similar calls to one role, with the tokens and the seconds of each."""

    count: int
    role: Role
    input_tokens: float
    output_tokens: float
    seconds: float

    @property
    def cost(self) -> float | None:
        each = cost_of(price_of(self.role), int(self.input_tokens), int(self.output_tokens))
        return None if each is None else self.count * each


def estimate(place: Path | None, more: int | None, options: dict[str, Any]) -> Estimate:
    workspace = Workspace(locate(place))
    workspace.check_place()
    # Reading tasks may call a benchmark's loader, or clone the repositories that they name.
    reread = not is_foreign(workspace) or options.get("tasks") is not None
    plan = prepare(workspace, options, reread)
    if not workspace.exists:  # Then every name is from the command line, and may be imported.
        build_components(plan, Budget(), Cache(), learns=True)
    iterations = more
    if iterations is None:
        iterations = max(plan.settings.iterations - len(plan.workspace.iterations()), 0)
    work = _rollout_calls(plan, _rollouts(plan, iterations))
    optimizer = plan.settings.role("optimizer")
    is_used = plan.settings.strategy not in ("few-shot", "none") or plan.settings.controls
    if optimizer.spec and is_used:
        read, written = SMALL_OPTIMIZER_TOKENS if is_small(optimizer) else OPTIMIZER_TOKENS
        count = iterations * OPTIMIZER_CALLS * plan.settings.candidates + 1
        work.append(Calls(count, optimizer, read, written, OPTIMIZER_SECONDS))
    costs = [calls.cost for calls in work]
    return Estimate(
        iterations=iterations,
        calls=sum(calls.count for calls in work),
        input_tokens=round(sum(calls.count * calls.input_tokens for calls in work)),
        output_tokens=round(sum(calls.count * calls.output_tokens for calls in work)),
        cost=None if None in costs else sum(cost or 0 for cost in costs),
        seconds=sum(calls.count * calls.seconds for calls in work),
        notes=plan.notes,
    )


def _rollouts(plan: Preparation, iterations: int) -> int:
    settings = plan.settings
    sizes = {split: len(tasks) for split, tasks in plan.splits.items()}
    batch = sizes["train"] if settings.exhaustive else min(sizes["train"], settings.batch)
    has_starting_skills = len(plan.new_skills) or len(plan.workspace.starting_skills())
    tests = 3 if has_starting_skills else 2
    if settings.controls:
        tests += len(CONTROLS)
    held_out = (iterations + 1) * sizes["validation"] + tests * sizes["test"]
    return (
        iterations * (batch + _trial_rollouts(settings, sizes["train"]))
        + held_out * settings.repeats
    )


def _trial_rollouts(settings: Settings, training_tasks: int) -> int:
    """A try of each draft, and a race or the study of a rejection."""
    if settings.exhaustive or settings.strategy != "wikiskill":
        return 0
    return settings.candidates * TASKS_A_TRY + (settings.candidates + 1) * trial_size(
        training_tasks
    )


def _rollout_calls(plan: Preparation, rollouts: int) -> list[Calls]:
    settings = plan.settings
    fixed_chars = len(settings.instruction) + len(", ".join(plan.labels))
    task_chars = fmean(len(task.input) for task in plan.tasks)
    prompt = (task_chars + fixed_chars) / CHARS_A_TOKEN + SKILL_TOKENS

    def calls(count: int, role: Role, read: float, written: float, seconds: float) -> Calls:
        at_once = 1 if (role.spec or "").startswith("local:") else settings.concurrency
        return Calls(count, role, read, written, seconds / at_once)

    if agent_type(settings).calls_model:
        steps = STEPS_A_TASK if agent_type(settings).has_environment else 1
        reply = LABEL_TOKENS if plan.labels else REPLY_TOKENS
        read = prompt + TOKENS_A_STEP * (steps - 1) / 2
        work = [calls(rollouts * steps, settings.role("model"), read, reply, CALL_SECONDS)]
    else:
        work = [calls(rollouts, Role(price=settings.agent_price), 0, 0, PROGRAM_SECONDS)]
    if grader_type(settings).calls_judge or settings.environment == "tau":
        work.append(calls(rollouts, settings.role("judge"), prompt, REPLY_TOKENS, CALL_SECONDS))
    return work
