"""SkillOpt: minibatch edits to one document, under an edit budget that falls over the run."""

import math
import re
from collections.abc import Sequence
from typing import Any

from wikiskill.core.schema import array, obj
from wikiskill.core.trace import Trace
from wikiskill.strategies import Findings, Plan, Proposal, Turn, patches
from wikiskill.strategies.examples import working_skill
from wikiskill.strategies.patches import Patch
from wikiskill.util.text import one_line

BATCH, GROUP, REVIEWED = 40, 8, 20

_GUIDANCE = re.compile(r"\n*<!-- guidance -->\n.*?\n<!-- /guidance -->", re.S)
_CHANGES = {
    (True, False): "regressed",
    (False, True): "improved",
    (False, False): "still failing",
    (True, True): "still passing",
}


class SkillOpt:
    """A rival strategy, in which an iteration is one step of an epoch over the training tasks."""

    def plan(self, turn: Turn) -> Plan:
        step = (turn.number - 1) % _steps_an_epoch(turn)
        return Plan(turn.skills, turn.tasks[step * BATCH : (step + 1) * BATCH])

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        """The slow update, once two epochs have ended and after each one from then on."""
        memory = dict(turn.curations[-1].memory) if turn.curations else {}
        epoch, step = divmod(turn.number - 1, _steps_an_epoch(turn))
        if step == 0 and epoch >= 2:
            memory |= await self._review(turn, memory)
        return Findings(memory=memory)

    async def _review(self, turn: Turn, memory: dict[str, Any]) -> dict[str, Any]:
        earlier = turn.wiki.workspace.version(turn.history[-_steps_an_epoch(turn)].parent)
        tasks = turn.random("review").sample(list(turn.tasks), min(REVIEWED, len(turn.tasks)))
        before, after = [
            await turn.rollouts.training("Epoch review", tasks, s) for s in (earlier, turn.skills)
        ]
        changes = sorted(
            f"{_CHANGES[old.passed, new.passed]}: {one_line(new.input, 120)} "
            f"({one_line(new.feedback, 120)})"
            for old, new in zip(before, after, strict=True)
        )
        updates: dict[str, Any] = {}
        for field in ("guidance", "advice"):
            schema = obj(**{field: patches.text(turn, 300)})
            values = {
                "skill": turn.skills.prompt,
                "changes": changes,
                "field": field,
                "old": memory.get(field, ""),
            }
            updates |= await patches.ask(turn, "skillopt/review", schema, **values)
        return updates

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        skill, memory = working_skill(turn), turn.curations[-1].memory
        body = _GUIDANCE.sub("", skill.body)
        budget = round(3 + math.cos(math.pi * (turn.number - 1) / max(turn.settings.iterations, 1)))
        this_epoch = turn.history[len(turn.history) - (turn.number - 1) % _steps_an_epoch(turn) :]
        rejected = [f"{i.score_text}: {i.summary}" for i in this_epoch if i.verdict == "rejected"]
        shared = {"skill": body, "advice": memory.get("advice", ""), "budget": budget}

        async def ask(template: str, most: int, **values: object) -> Patch:
            schema = obj(edits=patches.edits(turn, skill, most))
            return list(
                (await patches.ask(turn, f"skillopt/{template}", schema, **shared, **values)).get(
                    "edits", []
                )
            )

        async def reflect(group: Sequence[Trace]) -> Patch:
            shown = [trace.render(turn.optimizer().prompt_chars // 2 // GROUP) for trace in group]
            return await ask(
                "reflect", budget, traces=shown, passed=group[0].passed, rejected=rejected
            )

        async def merge(group: Sequence[Patch]) -> Patch:
            return await ask("merge", 2 * budget, patches=group)

        kinds = []
        for passed in (False, True):
            chosen = [trace for trace in traces if trace.passed == passed]
            turn.random("groups").shuffle(chosen)
            drafts = await patches.in_parallel(turn, patches.groups(chosen, GROUP), reflect)
            kinds.append(await patches.reduced(turn, drafts, GROUP, merge))
        patch = await patches.reduced(turn, kinds, GROUP, merge)
        if len(patch) > budget:
            schema = obj(best=array({"enum": list(range(len(patch)))}, minItems=1, maxItems=budget))
            ranked = await patches.ask(turn, "skillopt/rank", schema, **shared, patch=patch)
            patch = [
                patch[n] for n in dict.fromkeys([*ranked.get("best", []), *range(len(patch))])
            ][:budget]
        body = patches.applied(body, patch, missing_appends=True)
        if guidance := memory.get("guidance"):
            body = f"{body}\n\n<!-- guidance -->\n{guidance}\n<!-- /guidance -->".strip()
        return patches.proposing(turn, skill, body, patch)


def _steps_an_epoch(turn: Turn) -> int:
    return math.ceil(len(turn.tasks) / BATCH)
