"""The kinds of grader, by name."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wikiskill.core import plugins
from wikiskill.core.checks import has_own_checks
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.trace import Grade
from wikiskill.graders import Grader, GraderInputs, matching
from wikiskill.graders.custom import COMMAND, CommandGrader, FunctionGrader
from wikiskill.graders.judge import Judge
from wikiskill.graders.maths import Maths
from wikiskill.graders.own import JudgedChecks, OwnChecks
from wikiskill.system.context import Context

TEXT_GRADERS: dict[str, Callable[[Settings, Sequence[str]], matching.TextGrader]] = {
    "label": lambda _, labels: matching.Label(labels),
    "exact": lambda *_: matching.Exact(),
    "contains": lambda _, labels: matching.Contains(labels),
    "regex": lambda *_: matching.Regex(),
    "numeric": lambda settings, _: matching.Numeric(settings.tolerance),
    "f1": lambda *_: matching.TokenF1(),
    "json": lambda *_: matching.JsonMatch(),
    "math": lambda *_: Maths(),
}

HOW_GRADED = {
    "label": "It must name the expected label, and no other as its answer.",
    "exact": "It must be the expected text. Only letter case and the amount of space may differ.",
    "contains": "It must contain the expected text.",
    "regex": "The expected text is a regular expression, which must match somewhere in it.",
    "numeric": "The number that it states must be the expected one.",
    "f1": "Its words are compared with the expected words, and scored by their F1.",
    "json": "It must hold JSON with exactly the expected keys and values.",
    "math": "It must be mathematically equal to the expected answer.",
}
"""Each text grader as the optimizer is told it."""

CORRECTED: frozenset[str] = frozenset(
    {*TEXT_GRADERS, "judge", "wikiskill.graders.matching:figure_or_text"}
)
"""The graders that judge some replies otherwise than version 0.1 did."""


def spelled_out(name: str) -> str:
    """A command may be given bare; it is saved with its prefix."""
    if name in GRADERS or name.startswith(COMMAND) or plugins.is_reference(name):
        return name
    if " " in name or "/" in name or shutil.which(name):
        return COMMAND + name
    raise InputError(
        f"Unknown grader '{name}'. Use {', '.join(GRADERS)}, 'command:COMMAND' or module:function."
    )


@dataclass
class TextComparison(Grader):
    """One of `TEXT_GRADERS`, which need nothing but the reply and the expected text."""

    grader: matching.TextGrader
    description: str

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        return cls(
            TEXT_GRADERS[inputs.name](inputs.settings, inputs.labels), HOW_GRADED[inputs.name]
        )

    def describe(self) -> str:
        return self.description

    async def evaluate(self, context: Context) -> Grade:
        task, reply = context.task, context.attempt.answer
        if not has_own_checks(task) or "answers" not in task.data:
            return await self.grader.grade(task, reply)
        alternatives = [task.model_copy(update={"answer": text}) for text in task.data["answers"]]
        grades = [await self.grader.grade(alternative, reply) for alternative in alternatives]
        return max(grades, key=lambda grade: grade.score)


CHECK_GRADERS: dict[str, type[Grader]] = {"checks": OwnChecks, "judged-checks": JudgedChecks}
GRADERS: dict[str, type[Grader]] = {
    **dict.fromkeys(TEXT_GRADERS, TextComparison),
    "judge": Judge,
    **CHECK_GRADERS,
}


def grader_name(settings: Settings) -> str:
    return spelled_out(settings.grader or "exact")


def grader_type(settings: Settings) -> type[Grader]:
    name = grader_name(settings)
    if name in GRADERS:
        return GRADERS[name]
    return CommandGrader if name.startswith(COMMAND) else FunctionGrader
