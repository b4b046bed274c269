"""Trace2Skill: analyse each trace alone, patch from each report, and merge the patches once."""

from collections.abc import Sequence

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import array, obj
from wikiskill.core.trace import Trace
from wikiskill.strategies import Findings, Plan, Proposal, Turn, patches
from wikiskill.strategies.examples import working_skill
from wikiskill.strategies.patches import Patch

GROUP = 5
MOST_LESSONS = 3
MOST_LINES = 500


class Trace2Skill:
    """The Trace2Skill strategy: one pass over the training tasks gives one merged patch."""

    def plan(self, turn: Turn) -> Plan | None:
        return None if turn.history else Plan(turn.skills, turn.tasks)

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        model = turn.optimizer()
        lessons = array(
            patches.text(turn, 140), minItems=1, maxItems=1 if model.small else MOST_LESSONS
        )
        if model.small:
            schema = obj(lessons=lessons)
        else:
            schema = obj(analysis=patches.text(turn, 0), lessons=lessons)

        async def analyse(trace: Trace) -> object:
            shown = trace.render(model.prompt_chars // 2)
            return await patches.ask(
                turn, "trace2skill/analyse", schema, trace=shown, passed=trace.passed
            )

        reports = list(filter(None, await patches.in_parallel(turn, traces, analyse)))
        return Findings(note=f"{len(reports)} traces were analysed.", memory={"reports": reports})

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        skill = working_skill(turn)
        small = turn.optimizer().small

        async def ask(template: str, most: int, **values: object) -> Patch:
            schema = obj(edits=patches.edits(turn, skill, most))
            reply = await patches.ask(
                turn, f"trace2skill/{template}", schema, skill=skill.body, **values
            )
            return list(reply.get("edits", []))

        reports = turn.curations[-1].memory["reports"]
        mapped = await patches.in_parallel(
            turn, reports, lambda report: ask("patch", 1 if small else 3, report=report)
        )
        most = 6 if small else 40
        patch = await patches.reduced(
            turn, mapped, GROUP, lambda group: ask("merge", most, patches=group)
        )
        if any(
            edit["op"] != "append" and edit.get("target", "\0") not in skill.body for edit in patch
        ):
            patch = await ask("retarget", most, patch=patch) or patch
        body = patches.applied(skill.body, patch)
        if body.count("\n") >= MOST_LINES:
            raise ReplyError(f"the skill would pass {MOST_LINES} lines")
        return patches.proposing(turn, skill, body, patch)
