"""`evaluate`: score skills on one split, without learning."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wikiskill.api.running import Run, opened, progress_for
from wikiskill.core.errors import InputError
from wikiskill.core.history import Scorecard
from wikiskill.core.progress import Progress
from wikiskill.core.results import Evaluation
from wikiskill.core.task import SPLITS, Split
from wikiskill.evaluation.looks import LOOK_BUDGET, look_budget, result_name
from wikiskill.evaluation.proof import prove
from wikiskill.evaluation.summary import describe
from wikiskill.evaluation.validator import Validator
from wikiskill.skills.skill import Skills
from wikiskill.util.concurrency import block
from wikiskill.workspace.layout import Workspace, saving
from wikiskill.workspace.task_file import has_task_file_changed

# These decide which tasks and skills a workspace holds, and `evaluate` changes neither.
FIXED_SETTINGS = (
    "tasks",
    "input",
    "answer",
    "sheet",
    "encoding",
    "benchmark",
    "data",
    "limit",
    "seed",
    "skill",
)


def evaluate(
    workspace: str | Path | None = None,
    *,
    split: Split = "test",
    skills: bool = True,
    fresh: bool = False,
    ray: str | None = None,
    progress: Progress | bool = True,
    **settings: Any,
) -> Evaluation:
    """Score the workspace's skills. Settings given here, such as `model`, are not saved.

    With `fresh`, the agent runs again, and the new score replaces the saved one.
    """
    if split not in SPLITS:
        raise InputError(f"There is no split '{split}'. Use train, validation or test.")
    if not isinstance(skills, bool | int):
        raise InputError("`skills` is True or False. Other skills need a workspace of their own.")
    place, shown = Workspace.open(workspace), progress_for(progress)
    _refuse_other_tasks(place, settings)
    if has_task_file_changed(place):
        shown.note("The task file has changed, and these are the old tasks. `init` reads it again.")

    async def score() -> Evaluation:
        async with opened(place, settings, shown, learns=False, ray=ray) as run:
            if settings.get("model") and not run.components.agent_type.calls_model:
                raise InputError("This workspace's agent brings its own model. Use --agent.")
            card = await _score(run, split, place.skills() if skills else Skills(), fresh)
            return Evaluation(
                split=split, n=len(card.scores), score=card.score, failures=card.failures
            )

    with shown:
        return block(score())


def _refuse_other_tasks(workspace: Workspace, options: Mapping[str, Any]) -> None:
    saved = workspace.settings()
    for name in FIXED_SETTINGS:
        given, own = options.get(name), getattr(saved, name)
        if name in ("tasks", "data") and own and isinstance(given, str | Path):
            given, own = Path(given).resolve(), (workspace.root / own).resolve()
        if given is not None and not (type(given) is type(own) and given == own):
            raise InputError(
                f"evaluate scores the workspace's own skills on its own tasks, so it cannot take "
                f"`{name}`. Give that to `wikiskill init` or `evolve`, here or in a new workspace."
            )


async def _score(run: Run, split: Split, skills: Skills, fresh: bool) -> Scorecard:
    validator, stage = run.validator(split), f"Scoring {split}"
    old = validator.saved(skills)
    if fresh:
        card = await validator.measure_again(skills, stage, f"{time.time()}/")
    else:
        card = await validator.measure(skills, stage)
    message = f"Evaluate on {split}: {card.score:.2f}"
    is_new = old is None or old.scores != card.scores
    if split == "test" and is_new:
        await _record_look(run, validator, skills, card, message)
    else:
        files = validator.saving(skills, card) if is_new and split != "train" else {}
        run.recorder.commit(files, message)
    return card


async def _record_look(
    run: Run, test: Validator, skills: Skills, card: Scorecard, message: str
) -> None:
    """A new test score spends from the error budget, and replaces a verdict that rested on it."""
    workspace = test.workspace
    start, final = workspace.starting_skills(), workspace.skills()
    proofs = [p for p in workspace.looks() if (p.setup, p.version) == (test.setup, final.version)]
    budget = look_budget(workspace, test.tasks)
    # Checking a proven gain again can only take the proof away, so that costs nothing.
    if not proofs or proofs[-1].verdict != "proven":
        budget = budget.forgetting(test.setup[:8], skills.version)
    if len(skills) and skills.version != start.version:
        budget = budget.looking(result_name(test.setup, start, skills), test.tasks)
    run.recorder.commit({**test.saving(skills, card), **saving(LOOK_BUDGET, budget)}, message)
    if proofs:
        proof, files = await prove(test, start, final)
        run.recorder.tested(proof, files)
        run.rollouts.progress.note(f"The verdict is now: {describe(proof)[0]}")
