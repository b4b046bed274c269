"""Drafting a task file, for Python callers and for the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wikiskill.api.options import portable
from wikiskill.api.running import progress_for
from wikiskill.core.errors import InputError
from wikiskill.core.progress import Progress
from wikiskill.core.settings import Settings
from wikiskill.drafting import from_skill as of_skill
from wikiskill.drafting import from_transcripts as of_logs
from wikiskill.drafting.from_git import FromGit
from wikiskill.drafting.rows import Drafted
from wikiskill.models.budget import Budget
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Meter
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import read_skills
from wikiskill.transcripts.reader import read_logs
from wikiskill.util.concurrency import block

FROM_GIT, FROM_SKILL = 100, 30
"""How many tasks, unless `limit` says."""


def draft(
    to: str | Path,
    *,
    from_git: str | Path | None = None,
    from_transcripts: str | Path | Sequence[str | Path] | None = None,
    from_skill: str | Path | None = None,
    check: str | None = None,
    setup: str = "",
    limit: int | None = None,
    scale: Sequence[str] = (),
    timeout: float = 600,
    progress: Progress | bool = True,
    **settings: Any,
) -> Drafted:
    """Write or extend a task file, from a repository's history, from logs or from a skill.

    In `check`, `{tests}` stands for the test files that a commit changed. `optimizer` is needed for
    a skill. Otherwise it rewrites a commit's message, or a user's correction. `scale` states the
    range of ratings, as in `["rating=1:5"]`.
    """
    if sum(map(bool, (from_git, from_transcripts, from_skill))) != 1:
        raise InputError("Give one of --from-git, --from-transcripts and --from-skill.")
    if bool(from_git) != bool(check):
        raise InputError(
            "--from-git and --check go together, as in: "
            "wikiskill draft --from-git . --check 'python -m pytest {tests}' --to tasks.csv"
        )
    given = {name: value for name, value in settings.items() if value is not None}
    changes, objects = portable(given, Path.cwd())
    chosen, shown, file = Settings().updated(changes), progress_for(progress), Path(to)
    budget = Budget(Meter(Journal(), shown), max_calls=chosen.max_calls)
    models = ModelPool(chosen, objects, budget)
    optimizer = models.get("optimizer") if chosen.optimizer.spec else None

    async def work() -> Drafted:
        if from_skill:
            skills, model = read_skills(_existing(from_skill)), models.get("optimizer")
            return await of_skill.from_skill(skills, file, limit or FROM_SKILL, model, shown)
        if from_transcripts:
            is_one = isinstance(from_transcripts, str | Path)
            paths: Any = [from_transcripts] if is_one else from_transcripts
            logs = read_logs([Path(path) for path in paths], scale)
            for line in [*(f"Skipped {problem}" for problem in logs.problems), *logs.notes]:
                shown.note(line)
            return await of_logs.from_transcripts(logs, file, limit, optimizer, shown)
        count = limit or FROM_GIT
        job = FromGit(str(from_git), check or "", setup, file, count, timeout, optimizer, shown)
        return await job.run()

    async def run() -> Drafted:
        try:
            return await work()
        finally:
            await models.aclose()

    with shown:
        return block(run())


def _existing(path: str | Path) -> Path:
    if not Path(path).exists():
        raise InputError(f"There is no {path}. Name a skill's folder.")
    return Path(path)
