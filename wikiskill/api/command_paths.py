"""A command's paths were made absolute, which must not lead it into the user's own repository."""

import re
from collections.abc import Sequence
from pathlib import Path

from wikiskill.core.checks import Repository
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders.custom import COMMAND
from wikiskill.system.commands import words_of
from wikiskill.system.repositories import git, is_url

_INTERPRETER = re.compile(r"python[\d.]*|(?:ba|z)?sh|node|ruby|perl")


def check_command_paths(settings: Settings, tasks: Sequence[Task], root: Path) -> None:
    named = {repository.repo for task in tasks if (repository := Repository.of(task))}
    repos = [(root / repo).resolve() for repo in named if not is_url(repo)]
    if not repos:
        return
    commands = {"--agent": settings.agent, "--grader": settings.grader}
    for flag, command in commands.items():
        for path in _paths_given((command or "").removeprefix(COMMAND)):
            for repo in filter(path.is_relative_to, repos):
                inside = str(path.relative_to(repo))
                if git(repo, "--literal-pathspecs", "ls-files", "--", inside):
                    raise InputError(
                        f"{flag} names {path}, which is in your repository and in each task's "
                        f'checkout. For the checkout\'s, write "$PWD"/{inside}, with the whole '
                        "command in single quotes. For your own, name it inside a script."
                    )


def _paths_given(command: str) -> list[Path]:
    """Not the program or its script, which have to be the same at every commit."""
    program, *words = words_of(command)
    if _INTERPRETER.fullmatch(Path(program).name):
        words = words[1:]
    return [Path(word.rstrip(";")).resolve() for word in words if word.startswith("/")]
