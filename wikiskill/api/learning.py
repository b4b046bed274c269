"""Learning and scoring, for Python callers and for the command line."""

import time
from pathlib import Path
from typing import Any

from wikiskill.api.preparation import prepare
from wikiskill.api.running import check_names, opened
from wikiskill.core.errors import InputError
from wikiskill.core.progress import Progress
from wikiskill.core.record import Files
from wikiskill.core.results import Evaluation, Result
from wikiskill.core.settings import Settings
from wikiskill.core.task import SPLITS, Split
from wikiskill.skills.skill import Skills
from wikiskill.util.concurrency import block
from wikiskill.workspace.layout import Workspace, locate

WorkspacePath = str | Path | None


def evolve(workspace: WorkspacePath = None, **settings: Any) -> Result:
    """Learn a skill, making the workspace if it is missing and resuming if it was interrupted.

    Takes every setting of wikiskill.yaml, and `more`, `ray` and `progress`. `tasks` may also be
    a list of dicts, `agent` a callable or a Runnable, `grader` a function, and `model` or
    `optimizer` any LangChain chat model.
    """
    return block(aevolve(workspace, **settings))


async def aevolve(
    workspace: WorkspacePath = None,
    *,
    more: int | None = None,
    ray: str | None = None,
    progress: Progress | bool = True,
    **settings: Any,
) -> Result:
    """`evolve` for callers that are async themselves."""
    place, shown = Workspace(locate(workspace)), _progress(progress)
    unfinished = place.private / "more"
    if more is not None:
        if settings.get("iterations") is not None:
            raise InputError("Give --iterations or --more, not both.")
        resumes = unfinished.exists() and unfinished.read_text() == str(more)
        settings["iterations"] = None if resumes else len(place.iterations()) + more
    with shown:
        async with opened(place, settings, shown, learns=True, ray=ray) as run:
            unfinished.write_text(str(more))  # So that repeating `--more 2` resumes, and adds none.
            _note_batch(run.plan.settings, len(run.plan.splits["train"]), shown)
            result = await run.loop().run()
            if result.stopped != "budget":
                unfinished.unlink()
            return result


def evaluate(
    workspace: WorkspacePath = None,
    *,
    split: Split = "test",
    skills: bool = True,
    fresh: bool = False,
    ray: str | None = None,
    progress: Progress | bool = True,
    **settings: Any,
) -> Evaluation:
    """Score the workspace's skills. Settings given here, such as `model`, are not saved."""
    if split not in SPLITS:
        raise InputError(f"There is no split '{split}'. Use train, validation or test.")
    place, shown = Workspace.open(workspace), _progress(progress)

    async def score() -> Evaluation:
        async with opened(place, settings, shown, learns=False, ray=ray) as run:
            if settings.get("model") and not run.components.agent_type.calls_model:
                raise InputError(
                    "This workspace's agent brings its own model. Use --agent instead."
                )
            validator, scored = run.validator(split), place.skills() if skills else Skills()
            if fresh:
                card = await validator.measure_again(scored, f"Scoring {split}", f"{time.time()}/")
            else:
                card = await validator.measure(scored, f"Scoring {split}")
            files: Files = {}
            if split != "train" and not validator.saved(scored):
                files = validator.saving(scored, card)
            run.recorder.commit(files, f"Evaluate on {split}: {card.score:.2f}")
            return Evaluation(
                split=split,
                n=len(card.scores),
                score=card.score,
                failures=card.failures,
            )

    with shown:
        return block(score())


def init(workspace: WorkspacePath, **settings: Any) -> list[str]:
    """Make or update a workspace without a model call. Returns what the audit found."""
    place = Workspace(locate(workspace))
    plan = prepare(place, settings)
    check_names(plan)
    with place.locked():
        plan.commit()
    return plan.notes


def _progress(progress: Progress | bool) -> Progress:
    from wikiskill.system.terminal import for_stderr

    if progress is True:
        return for_stderr()
    return progress or Progress()


def _note_batch(settings: Settings, available: int, progress: Progress) -> None:
    if available > settings.batch and not settings.exhaustive:
        progress.note(
            f"Each iteration trains on {settings.batch} of the {available:,} training tasks. "
            "Set `batch` or --exhaustive for more."
        )
