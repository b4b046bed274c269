"""The proposer's tool for seeing what a draft does before validation is paid for."""

from collections.abc import Mapping, Sequence
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import Schema, Tool, array, obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.examples import unquoted
from wikiskill.strategies.wikiskill.practice import PRACTICE_TASKS, needs_practice, practice_tasks
from wikiskill.strategies.wikiskill.racing import trial_tasks
from wikiskill.strategies.wikiskill.results import result_line

TRIES, TASKS_A_TRY = 2, 8
STEP_CHARS = 1500


def try_draft_tool(turn: Turn, proposal: Schema) -> Tool:
    choices = {"tasks": array(string("A training task's id."), maxItems=TASKS_A_TRY)}
    if needs_practice(turn):
        choices["practice_tasks"] = PRACTICE_TASKS
    return Tool(
        name="try_draft",
        description="Run the agent with a draft, on tasks that you choose or on a sample.",
        parameters=obj(list(choices), proposal=proposal, **choices),
    )


async def try_draft(
    turn: Turn, traces: Sequence[Trace], proposal: Proposal, arguments: Mapping[str, Any]
) -> str:
    written = practice_tasks(arguments.get("practice_tasks", [])) if needs_practice(turn) else []
    if proposal.skills is None and not written:
        raise ReplyError("There is nothing to try in a no_action.")
    draft = proposal.skills or turn.skills
    tasks = written + _named(turn, arguments.get("tasks", []))
    tasks = tasks or trial_tasks(turn, traces, [proposal])[:TASKS_A_TRY]
    tasks = tasks[: turn.rollouts.affordable(len(tasks))]
    if not tasks:
        raise ReplyError("No rollouts or unquoted tasks are left for a trial. Call finish.")
    results = await turn.rollouts.training(f"Iteration {turn.number}: trying a draft", tasks, draft)
    before = {trace.task: trace.outcome for trace in traces}
    fair = {task.id for task in unquoted(tasks, [draft])}
    lines = []
    for trace in results:
        lines.append(f"{result_line(trace)} | before: {before.get(trace.task, 'not run')}")
        if trace.task not in fair:
            lines.append("  The draft quotes this task, so this says little about new ones.")
        if trace.steps and not trace.passed:
            lines.append(trace.render(STEP_CHARS))
    return "\n".join(lines)


def _named(turn: Turn, names: Sequence[str]) -> list[Task]:
    wanted = {name.removeprefix("traces/") for name in names}
    tasks = [task for task in turn.tasks if task.id in wanted]
    if unknown := wanted - {task.id for task in tasks}:
        raise ReplyError(f"There is no training task {min(unknown)!r}.")
    return tasks
