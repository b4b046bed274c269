"""A model grades the answer against a rubric."""

from dataclasses import dataclass

from wikiskill.core.errors import ReplyError, RunError
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.models.model import Model
from wikiskill.models.structured import ask_json, within_context
from wikiskill.util.text import clip

_RULING = obj(feedback=string(maxLength=600), score={"type": "number", "minimum": 0, "maximum": 1})
_PASS_OR_FAIL = obj(feedback=string(maxLength=200), score={"enum": [0, 1]})


@dataclass
class Judge:
    model: Model
    prompts: Prompts
    rubric: str

    async def grade(self, task: Task, answer: str) -> Grade:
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
