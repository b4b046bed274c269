"""Drafting a task file, for Python callers and for the command line."""

from pathlib import Path
from typing import Any

from wikiskill.api.options import portable
from wikiskill.api.running import progress_for
from wikiskill.core.errors import InputError
from wikiskill.core.progress import Progress
from wikiskill.core.settings import Settings
from wikiskill.drafting.from_git import Drafted, FromGit
from wikiskill.models.budget import Budget
from wikiskill.models.pool import ModelPool
from wikiskill.util.concurrency import block


def draft(
    to: str | Path,
    *,
    from_git: str | Path | None = None,
    check: str | None = None,
    setup: str = "",
    limit: int = 100,
    timeout: float = 600,
    progress: Progress | bool = True,
    **settings: Any,
) -> Drafted:
    """Write a task file from a repository's history, or go on with one that was interrupted.

    In `check`, `{tests}` stands for the test files that a commit changed. With `optimizer`, that
    model rewrites each commit's message as a request.
    """
    if not from_git or not check:
        raise InputError(
            "Name a repository and its test command, as in: "
            "wikiskill draft --from-git . --check 'python -m pytest {tests}' --to tasks.csv"
        )
    given = {name: value for name, value in settings.items() if value is not None}
    changes, objects = portable(given, Path.cwd())
    chosen, shown = Settings().updated(changes), progress_for(progress)
    models = ModelPool(chosen, objects, Budget(max_calls=chosen.max_calls))
    optimizer = models.get("optimizer") if chosen.optimizer.spec else None
    job = FromGit(str(from_git), check, setup, Path(to), limit, timeout, optimizer, shown)

    async def run() -> Drafted:
        try:
            return await job.run()
        finally:
            await models.aclose()

    with shown:
        return block(run())
