"""The grader for tasks that carry their own checks."""

from dataclasses import dataclass

from wikiskill.core.checks import Check, Checks
from wikiskill.core.errors import RunError
from wikiskill.core.trace import Grade
from wikiskill.graders import Grader, GraderInputs
from wikiskill.graders.judge import Judge
from wikiskill.graders.own import commands, effects, rows, texts, tool_calls
from wikiskill.graders.own.finding import Finding
from wikiskill.graders.own.folder import file_exists, text_under_check, with_written_files
from wikiskill.system.context import Context
from wikiskill.system.sandbox import Sandbox

_RUNNING = {**commands.KINDS, "same-effect": effects.same_effect, "same-rows": rows.same_rows}


@dataclass
class OwnChecks(Grader):
    """Scores the weighted share of a task's checks that hold."""

    timeout: float
    sandbox: Sandbox | None
    judge: Judge | None = None
    is_tagged: bool = True
    """Our one-call agent is asked for <answer> tags. Any other's reply is checked whole."""

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        judge = Judge(inputs.models.get("judge"), inputs.prompts, "") if cls.calls_judge else None
        is_tagged = inputs.settings.agent in (None, "single")
        return cls(inputs.settings.agent_timeout, inputs.sandbox, judge, is_tagged)

    def describe(self) -> str:
        return (
            "Each task has checks of its own, which the agent does not see. The score is the share "
            "that hold, and the feedback names those that do not."
        )

    async def evaluate(self, context: Context) -> Grade:
        own = Checks.of(context.task)
        missed, lines = 0.0, []
        for check in own.checks:
            if not check.weight:
                continue
            finding = await self._find(check, context)
            if finding.found is None or finding.found == check.negated:
                missed += check.weight * (1 - finding.credit)
                wanted = "must not" if check.negated else "must"
                lines.append(
                    f"{finding.subject} {wanted} {finding.claim}. {finding.detail}".strip()
                )
        total = sum(check.weight for check in own.checks)
        share = 1 - missed / total if missed else 1
        is_enough = own.threshold is not None and round(share, 9) >= own.threshold
        return Grade(score=1 if is_enough else share, feedback="\n".join(lines) or "Correct.")

    async def _find(self, check: Check, context: Context) -> Finding:
        if check.kind in tool_calls.KINDS:
            return tool_calls.KINDS[check.kind](check, context.attempt)
        if check.kind in _RUNNING:
            shell = commands.Shell(
                context, check.seconds or self.timeout, context.sandbox or self.sandbox
            )
            return await _RUNNING[check.kind](check, shell)
        if check.kind == "file-exists":
            return file_exists(check, context)
        subject, text = check.file or "The reply", text_under_check(check, context, self.is_tagged)
        if text is None:
            return Finding(subject, "be there to be checked", None)
        if check.kind == "judge":
            return await self._judged(check, context, subject, text)
        return Finding(subject, *texts.KINDS[check.kind](check, text))

    async def _judged(self, check: Check, context: Context, subject: str, text: str) -> Finding:
        if self.judge is None:
            raise RunError(f"Task {context.task.id} needs a judge. Use --grader judged-checks.")
        shown = text if check.file else with_written_files(text, context)
        met, feedback = await self.judge.assertion(context.task, shown, check.values[0])
        return Finding(subject, f"meet this: {check.values[0].rstrip('.')}", met, feedback)


class JudgedChecks(OwnChecks):
    """For tasks of which some have a check that a model rules on."""

    calls_judge = True
