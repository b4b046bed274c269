"""A model grades the answer against a rubric."""

from dataclasses import dataclass

from wikiskill.core.errors import ReplyError, RunError
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import obj, string
from wikiskill.core.trace import Grade
from wikiskill.graders import Grader, GraderInputs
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

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        return cls(inputs.models.get("judge"), inputs.prompts, inputs.settings.rubric)

    async def evaluate(self, context: Context) -> Grade:
        task, answer = context.task, context.attempt.answer

        async def rule(max_chars: int) -> Grade:
            prompt = self.prompts.render(
                "judge/judge",
                rubric=self.rubric,
                task=clip(task.input, max_chars // 4),
                expected=clip(task.answer, max_chars // 4),
                answer=clip(answer, max_chars // 3),
            )
            schema = _PASS_OR_FAIL if self.model.small else _RULING
            return await ask_json(self.model, prompt, schema, Grade.model_validate)

        try:
            return await within_context(self.model, rule)
        except ReplyError as error:
            raise RunError(
                f"The judge gave no usable grade for task {task.id}: {error}. "
                "Set a stronger `judge` model in wikiskill.yaml."
            ) from None
