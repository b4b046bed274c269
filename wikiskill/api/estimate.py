"""`--dry-run`: what a run would take, with no model call and no change."""

from pathlib import Path
from statistics import fmean
from typing import Any

from wikiskill.api.preparation import prepare
from wikiskill.api.running import build_components
from wikiskill.core.progress import Progress
from wikiskill.core.record import Record
from wikiskill.core.settings import Role
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Meter
from wikiskill.models.prices import cost_of, price_of
from wikiskill.workspace.layout import Workspace, locate

# Assumptions, all stated in docs/budgets.md.
CHARS_A_TOKEN = 4
SKILL_TOKENS, REPLY_TOKENS, LABEL_TOKENS = 500, 200, 10
STEPS_A_TASK, TOKENS_A_STEP = 8, 1000
OPTIMIZER_CALLS, OPTIMIZER_TOKENS, SMALL_OPTIMIZER_TOKENS = 8, (8000, 600), (250, 30)
CALL_SECONDS, OPTIMIZER_SECONDS, PROGRAM_SECONDS = 2.0, 8.0, 20.0


class Estimate(Record):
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


def estimate(place: Path | None, more: int | None, options: dict[str, Any]) -> Estimate:
    plan = prepare(workspace := Workspace(locate(place)), options)
    settings, sizes = plan.settings, {split: len(tasks) for split, tasks in plan.splits.items()}
    components = build_components(plan, Meter(Journal(), Progress()), learns=True)
    iterations = max(settings.iterations - len(workspace.iterations()), 0) if more is None else more
    batch = sizes["train"] if settings.exhaustive else min(sizes["train"], settings.batch)
    tests = 2 + bool(len(plan.new_skills) or len(workspace.starting_skills()))
    held_out = (iterations + 1) * sizes["validation"] + tests * sizes["test"]
    rollouts = iterations * batch + held_out * settings.repeats

    task = (
        fmean(len(task.input) for task in plan.tasks)
        + len(settings.instruction)
        + len(", ".join(plan.labels))
    )
    prompt = task / CHARS_A_TOKEN + SKILL_TOKENS
    work: list[
        tuple[int, Role, float, float, float]
    ] = []  # Calls, role, tokens in and out, seconds.
    if "model" in components.models:
        steps = 1 if components.kind == "single" else STEPS_A_TASK
        reply = LABEL_TOKENS if plan.labels else REPLY_TOKENS
        read = prompt + TOKENS_A_STEP * (steps - 1) / 2
        work.append((rollouts * steps, settings.role("model"), read, reply, CALL_SECONDS))
    else:
        work.append((rollouts, Role(price=settings.agent_price), 0, 0, PROGRAM_SECONDS))
    if "judge" in components.models:
        work.append((rollouts, settings.role("judge"), prompt, REPLY_TOKENS, CALL_SECONDS))
    seconds = sum(
        calls * each / _width(role, settings.concurrency) for calls, role, _, _, each in work
    )
    if optimizer := components.models.get("optimizer"):
        read, written = SMALL_OPTIMIZER_TOKENS if optimizer.small else OPTIMIZER_TOKENS
        work.append(
            (iterations * OPTIMIZER_CALLS + 1, settings.role("optimizer"), read, written, 0)
        )
        seconds += work[-1][0] * OPTIMIZER_SECONDS

    costs = [
        (calls, cost_of(price_of(role), int(read), int(written)))
        for calls, role, read, written, _ in work
    ]
    return Estimate(
        iterations=iterations,
        calls=sum(entry[0] for entry in work),
        input_tokens=round(sum(entry[0] * entry[2] for entry in work)),
        output_tokens=round(sum(entry[0] * entry[3] for entry in work)),
        cost=None
        if any(cost is None for _, cost in costs)
        else sum(n * (cost or 0) for n, cost in costs),
        seconds=seconds,
        notes=plan.notes,
    )


def _width(role: Role, concurrency: int) -> int:
    return 1 if (role.spec or "").startswith("local:") else concurrency
