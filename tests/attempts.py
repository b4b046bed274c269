"""One graded attempt at each task of a file, and small repositories to work in."""

import shutil
import sys
from pathlib import Path

import pytest
from conftest import git, write

from wikiskill.api.running import opened
from wikiskill.core.progress import Progress
from wikiskill.util.concurrency import block
from wikiskill.workspace.layout import Workspace

CASES = Path(__file__).parent / "cases"
EVALS = CASES / "eval-files"
PYTHON = sys.executable

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


def traces(tasks, agent=None, workspace="workspace", only=None, **settings):
    """By task id. With `only`, of that task alone."""
    options = {"optimizer": "openai:m", "base_url": "http://127.0.0.1:9/v1", "tasks": str(tasks)}
    if agent:
        options["agent"] = agent

    async def attempt_all():
        async with opened(Workspace(Path(workspace)), options | settings, Progress(), True) as run:
            skills, runner = run.plan.workspace.skills(), run.components.runner
            chosen = [task for task in run.plan.tasks if only in (None, task.id)]
            return {task.id: await runner(task, skills, "") for task in chosen}

    return block(attempt_all())


def scores(*arguments, **settings):
    return {name: trace.score for name, trace in traces(*arguments, **settings).items()}


def commit(repo, message, files):
    """A file whose text is None is deleted."""
    if not Path(repo, ".git").exists():
        git(".", "init", "--quiet", repo)
    for name, text in files.items():
        if text is None:
            Path(repo, name).unlink()
        else:
            write(Path(repo, name), text)
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", message)
    return git(repo, "rev-parse", "HEAD").strip()
