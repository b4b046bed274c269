"""EvoSkill: a frontier of the best skill sets, a proposer, and a separate skill writer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from wikiskill.core.errors import ReplyError
from wikiskill.core.history import Iteration
from wikiskill.core.schema import choice, obj
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.skills.skill import Skill
from wikiskill.skills.unwrapping import unwrapped
from wikiskill.strategies import Findings, Plan, Proposal, Turn, patches
from wikiskill.strategies.guards import checked_skill
from wikiskill.util.text import one_line, slug

FRONTIER = 3
PATIENCE = 5
FAILS_BELOW = 0.8
CATEGORIES = 3
TASKS_A_CATEGORY = 2


def outcomes(history: Sequence[Iteration]) -> list[tuple[Iteration, str]]:
    """Replays the frontier: a candidate gets in while there is room, or by beating the worst."""
    frontier = [history[0].best_before] if history else []
    found = []
    for iteration in history:
        if iteration.score is None:
            continue
        admitted = len(frontier) < FRONTIER or iteration.score > min(frontier)
        frontier = sorted([*frontier, iteration.score])[-FRONTIER:]
        if iteration.verdict == "accepted":
            outcome = "improved"
        elif admitted:
            outcome = "kept"
        else:
            outcome = "discarded"
        found.append((iteration, outcome))
    return found


class EvoSkill:
    """The EvoSkill strategy: turn a batch of failures into one new or rewritten skill.

    The parent is always the frontier's best member, which the workspace holds.
    """

    def plan(self, turn: Turn) -> Plan | None:
        recent = [outcome for _, outcome in outcomes(turn.history)[-PATIENCE:]]
        if recent.count("discarded") == PATIENCE:
            return None
        by_category: dict[str, list[Task]] = defaultdict(list)
        for position, task in enumerate(turn.tasks):
            if task.category:
                category = task.category
            elif turn.labels:
                category = task.answer
            else:
                category = str(position % CATEGORIES)
            by_category[category].append(task)
        pools = list(by_category.values())
        tasks = {}
        for cursor in range((turn.number - 1) * CATEGORIES, turn.number * CATEGORIES):
            visit = cursor // len(pools)
            pool = pools[cursor % len(pools)]
            for offset in range(TASKS_A_CATEGORY):
                task = pool[(visit * TASKS_A_CATEGORY + offset) % len(pool)]
                tasks[task.id] = task
        return Plan(turn.skills, list(tasks.values()))

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        return Findings()

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        failed = [trace for trace in traces if trace.points < FAILS_BELOW]
        if not failed:
            return Proposal(None, summary="No task of this batch failed.")
        idea = await self._idea(turn, failed)
        name = slug(idea["target"], "learned-skill")
        old = turn.skills.get(name)
        schema = obj(description=patches.text(turn, 160), instructions=patches.text(turn, 800))
        written = await patches.ask(
            turn, "evoskill/write", schema, idea=idea, skill=old.body if old else ""
        )
        if not written:
            raise ReplyError("the skill writer's reply could not be used")
        new = Skill.parse(unwrapped(written["instructions"]), name)
        skill = replace(
            old or new, body=new.body, description=one_line(written["description"], 1000) or name
        )
        skill = checked_skill(turn, skill, old, is_rewrite=True)
        summary = one_line(
            f"{idea['action']} {name}: {idea['description']} Because: {idea['justification']}", 400
        )
        return Proposal(turn.skills.with_skill(skill), name, summary, needs_whole_score=True)

    async def _idea(self, turn: Turn, failed: Sequence[Trace]) -> dict[str, str]:
        history = [
            f"{outcome} at {i.score_text} ({(i.score or 0) - i.best_before:+.2f}): {i.summary}"
            for i, outcome in outcomes(turn.history)
        ]
        schema = obj(
            action=choice(["create", "edit"] if len(turn.skills) else ["create"]),
            target=patches.text(turn, 40),
            description=patches.text(turn, 240),
            justification=patches.text(turn, 160),
        )
        shortest = [min(failed, key=lambda trace: len(trace.render()))]
        for shown, lines in (
            (failed, len(history)),
            (failed[:3], 20),
            (failed[:2], 5),
            (shortest, 5),
        ):
            max_chars = turn.optimizer().prompt_chars // 2 // len(shown)
            values = {
                "traces": [t.render(max_chars) for t in shown],
                "history": history[-lines:],
                "names": turn.skills.names,
            }
            if idea := await patches.ask(turn, "evoskill/propose", schema, **values):
                return idea
        raise ReplyError("the proposer's reply could not be used")
