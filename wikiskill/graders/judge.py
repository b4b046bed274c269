"""A model grades the answer against a rubric."""

from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import ReplyError, RunError
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import Schema, obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade
from wikiskill.graders import Grader, GraderInputs
from wikiskill.graders.rubric import Checklist, Scale, read_rubric
from wikiskill.models.model import Model
from wikiskill.models.structured import ask_json, within_context
from wikiskill.system.context import Context
from wikiskill.util.text import clip

_RULING = obj(feedback=string(maxLength=600), score={"type": "number", "minimum": 0, "maximum": 1})
_PASS_OR_FAIL = obj(feedback=string(maxLength=200), score={"enum": [0, 1]})


@dataclass
class Judge(Grader):
    """Asks the `judge` model for a score and feedback."""

    calls_judge = True

    model: Model
    prompts: Prompts
    rubric: str
    method: Scale | Checklist | None = None
    """How the rubric wants answers marked. None is one score from 0 to 1."""

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        rubric = inputs.settings.rubric
        return cls(inputs.models.get("judge"), inputs.prompts, rubric, read_rubric(rubric))

    def describe(self) -> str:
        rubric = self.rubric or "It must agree in substance with the expected answer."
        return f"A model judges it by this rubric: {rubric}"

    async def evaluate(self, context: Context) -> Grade:
        if isinstance(self.method, Scale):
            return await self._on_scale(context, self.method)
        if isinstance(self.method, Checklist):
            return await self._one_by_one(context, self.method)
        schema = _PASS_OR_FAIL if self.model.small else _RULING
        ruling = await self._ask(context, "judge/judge", schema, rubric=self.rubric)
        return Grade(score=ruling["score"], feedback=ruling["feedback"])

    async def _on_scale(self, context: Context, scale: Scale) -> Grade:
        low, high = sorted((scale.worst, scale.best))
        schema = obj(
            feedback=string(maxLength=600),
            score={"type": "number", "minimum": low, "maximum": high},
        )
        if self.model.small:  # A grammar can enforce a list of marks, but not a real interval.
            schema = obj(feedback=string(maxLength=200), score={"enum": scale.marks})
        worst, best = f"{scale.worst:g}", f"{scale.best:g}"
        ruling = await self._ask(
            context, "rubric/scale", schema, rubric=self.rubric, worst=worst, best=best
        )
        return Grade(score=scale.share(ruling["score"]), feedback=ruling["feedback"])

    async def _one_by_one(self, context: Context, checklist: Checklist) -> Grade:
        lines = []
        met = 0
        for assertion in checklist.assertions:
            holds, feedback = await self.assertion(
                context.task, context.attempt.answer, assertion, checklist.preamble
            )
            met += holds
            lines.append(f"{'Met' if holds else 'Not met'}: {assertion} ({feedback})")
        return Grade(score=met / len(lines), feedback="\n".join(lines))

    async def assertion(
        self, task: Task, answer: str, assertion: str, preamble: str = ""
    ) -> tuple[bool, str]:
        """Whether the answer meets it, and why."""
        feedback = string(maxLength=200 if self.model.small else 600)
        schema = obj(feedback=feedback, score={"enum": [0, 1]})
        context = Context(task, attempt=Attempt(answer=answer))
        ruling = await self._ask(
            context, "rubric/assertion", schema, preamble=preamble, rubric=assertion
        )
        return bool(ruling["score"]), ruling["feedback"]

    async def _ask(
        self, context: Context, template: str, schema: Schema, **values: str
    ) -> dict[str, Any]:
        task, answer = context.task, context.attempt.answer

        async def rule(max_chars: int) -> dict[str, Any]:
            prompt = self.prompts.render(
                template,
                task=clip(task.input, max_chars // 4),
                expected=clip(task.answer, max_chars // 4),
                answer=clip(answer, max_chars // 3),
                **values,
            )
            return await ask_json(self.model, prompt, schema, dict)

        try:
            return await within_context(self.model, rule)
        except ReplyError as error:
            raise RunError(
                f"The judge gave no usable grade for task {task.id}: {error}. "
                "Set a stronger `judge` model in wikiskill.yaml."
            ) from None
