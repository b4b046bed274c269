"""`wikiskill bench`: one agent in one world, under each way of building its context."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, product
from statistics import fmean
from typing import Any

from wikiskill.agents.state_agent import steps_allowed
from wikiskill.api.standalone import lone_model
from wikiskill.clients.transcript import OVERFLOWED
from wikiskill.core import plugins
from wikiskill.core.errors import InputError, OverflowedError
from wikiskill.core.prompts import Prompts, bundled
from wikiskill.core.record import Record
from wikiskill.core.task import Task
from wikiskill.environments import ENVIRONMENTS
from wikiskill.models.model import Model
from wikiskill.research.policy import ScriptedWorker
from wikiskill.research.tables import plot, table
from wikiskill.skills.skill import read_skills
from wikiskill.skills.state_schema import schema_of
from wikiskill.state.contexts import CONTEXTS
from wikiskill.state.history import History
from wikiskill.state.runtime import Runtime
from wikiskill.state.store import StateStore
from wikiskill.system.process import fresh_folder

WORLDS = {name: ENVIRONMENTS[name] for name in ("warehouse", "repository")}


class Played(Record):
    """One episode of a model under one runtime."""

    runtime: str
    steps: int
    score: float
    failure: str
    prompt_chars: list[int]
    """The first prompt of each step."""
    input_tokens: int
    output_tokens: int
    recovery: float | None
    """Mean wrong actions on a thing that drifted."""
    unrecovered: int
    faults: dict[str, int]


class Footprint(Record):
    """The prompt sizes of one scripted episode, on the state runtime and with a full history."""

    steps: int
    score: float
    history_score: float
    state_chars: int
    history_chars: int
    """The fair baseline: the skill once a prompt, then past observations and replies."""
    ratio: float
    upper_bound: float
    """Against re-sending every earlier prompt whole, skill included, at the mean prompt size."""
    upper_bound_measured: float
    """The same with each prompt at its real size."""
    reply_chars: int


async def play(model: Model, runtime: str, world: str, **data: Any) -> Played:
    environment = plugins.load(WORLDS[world])(Task(id=world, input="", data=data))
    skills, context = (
        read_skills(bundled("benchmarks") / "skills" / world),
        CONTEXTS[runtime](model, Prompts()),
    )
    sizes: dict[int, int] = {}
    before = model.channel.meter.usage
    with fresh_folder() as folder:
        agent = Runtime(
            environment,
            context,
            StateStore(schema_of(skills)),
            History(folder / "history.jsonl"),
            skills.prompt if context.keeps_state else "",
            on_prompt=sizes.setdefault,
        )
        try:
            failure = await agent.run(steps_allowed(environment, 0))
        except OverflowedError:
            failure = OVERFLOWED
    after = model.channel.meter.usage
    return Played(
        runtime=runtime,
        steps=environment.horizon,
        score=(await environment.grade("")).score,
        failure=failure,
        prompt_chars=list(sizes.values()),
        input_tokens=after.input_tokens - before.input_tokens,
        output_tokens=after.output_tokens - before.output_tokens,
        recovery=fmean(environment.recoveries) if environment.recoveries else None,
        unrecovered=environment.unrecovered,
        faults=agent.faults,
    )


async def footprint(steps: int, **data: Any) -> Footprint:
    worker = ScriptedWorker()
    state = await play(lone_model(ScriptedWorker()), "state", "warehouse", steps=steps, **data)
    history = await play(lone_model(worker), "history", "warehouse", steps=steps, **data)
    total = sum(state.prompt_chars)
    return Footprint(
        steps=steps,
        score=state.score,
        history_score=history.score,
        state_chars=total,
        history_chars=sum(history.prompt_chars),
        ratio=round(sum(history.prompt_chars) / total, 2),
        upper_bound=_resent([total / steps] * steps),
        upper_bound_measured=_resent(state.prompt_chars),
        reply_chars=worker.reply_chars // steps,
    )


def _resent(sizes: Sequence[float]) -> float:
    return round(sum(accumulate(sizes)) / sum(sizes), 2)


async def contest(
    spec: str,
    base_url: str | None,
    runtimes: Sequence[str],
    world: str,
    horizons: Sequence[int],
    data: Mapping[str, int],
    note: Callable[[str], None],
) -> list[Played]:
    if set(runtimes) - CONTEXTS.keys() or world not in WORLDS:
        raise InputError(
            f"Choose runtimes from {', '.join(CONTEXTS)}, and a world from {', '.join(WORLDS)}."
        )
    model, played = lone_model(spec, base_url), []
    try:
        for steps, runtime in product(horizons, runtimes):
            note(f"Running {runtime} for {steps} steps")
            played.append(await play(model, runtime, world, steps=steps, **data))
    finally:
        await model.aclose()
    return played


def footprint_table(rows: Sequence[Footprint]) -> list[str]:
    header = [
        "Steps",
        "Score",
        "State",
        "Full history",
        "Ratio",
        "Upper bound",
        "Bound, real sizes",
        "Reply",
    ]
    cells = (
        [
            r.steps,
            r.score,
            f"{r.state_chars:,}",
            f"{r.history_chars:,}",
            r.ratio,
            r.upper_bound,
            r.upper_bound_measured,
            r.reply_chars,
        ]
        for r in rows
    )
    return [
        "Simulated: a scripted policy in the warehouse. Sizes are in characters.",
        "",
        *table(header, cells),
    ]


def contest_table(rows: Sequence[Played]) -> list[str]:
    return table(
        ["Runtime", "Steps", "Score", "Tokens", "Steps to recover", "Faults", "Stopped"],
        (
            [
                r.runtime,
                r.steps,
                f"{r.score:.2f}",
                f"{r.input_tokens + r.output_tokens:,}",
                _recovery(r),
                ", ".join(f"{kind} {count}" for kind, count in r.faults.items()),
                r.failure,
            ]
            for r in rows
        ),
    )


def _recovery(row: Played) -> str:
    if row.recovery is None:
        return ""
    steps = f"{row.recovery:.1f}"
    return f"≥{steps} ({row.unrecovered} never did)" if row.unrecovered else steps


def prompt_plot(rows: Sequence[Played]) -> str:
    lines = {
        f"{row.runtime}, {row.steps} steps": list(enumerate(row.prompt_chars, 1)) for row in rows
    }
    return plot(lines, "Step", "Prompt characters")
