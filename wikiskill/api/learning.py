"""Making a workspace and learning in it, for Python callers and for the command line."""

from pathlib import Path
from typing import Any

from wikiskill.api.idle_check import idle_notes
from wikiskill.api.preparation import prepare
from wikiskill.api.running import check_names, opened, progress_for
from wikiskill.api.trust import confirm
from wikiskill.core.errors import InputError
from wikiskill.core.progress import Progress
from wikiskill.core.results import Result
from wikiskill.core.settings import Settings
from wikiskill.report.readme import withdraw_stale_verdict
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
    place, shown = Workspace(locate(workspace)), progress_for(progress)
    place.check_place()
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
            loop = await run.loop()
            result = await loop.run()
            if result.stopped != "budget":
                unfinished.unlink()
            return result


def init(workspace: WorkspacePath, **settings: Any) -> list[str]:
    """Make or update a workspace without a model call. Returns what the audit found."""
    place = Workspace(locate(workspace))
    confirm(place, settings)
    plan = prepare(place, settings)
    check_names(plan)
    with place.locked():
        plan.commit()
        withdraw_stale_verdict(place)
        with (progress := progress_for(True)):
            return plan.notes + block(idle_notes(plan, progress))


def _note_batch(settings: Settings, available: int, progress: Progress) -> None:
    if available > settings.batch and not settings.exhaustive:
        progress.note(
            f"Each iteration runs at most {settings.batch} of the {available:,} training tasks. "
            "Set `batch` or --exhaustive for more."
        )
