"""A user's command line, which has to work from a fresh folder."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path

from wikiskill.core.errors import InputError

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;|&<>()])+""")


def anchored(command: str) -> str:
    """Make the paths in a command absolute. Other words, quoted or not, stay as typed."""

    def absolute(typed: str, before: str) -> str:
        word = "".join(shlex.split(typed))
        looks_like_path = re.search(r"/|\.\w+$", word) and len(word) < 255
        if looks_like_path and not before.rstrip().endswith(">") and Path(word).exists():
            return shlex.quote(os.path.abspath(word))  # noqa: PTH100  It drops each `..` too.
        return typed

    return with_words(command, absolute)


def with_words(command: str, change: Callable[[str, str], str]) -> str:
    """`change` takes each word as it was typed, and the text before it."""
    words_of(command)
    return _WORD.sub(lambda match: change(match[0], command[: match.start()]), command)


def check_program(command: str) -> None:
    program = words_of(command)[0]
    if "/" in program and not re.search("[$=~:]", program) and not shutil.which(program):
        remedy = f"Run: chmod +x {program}" if Path(program).exists() else "Check the path."
        raise InputError(f"Cannot run {program}. {remedy}")


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command) or [""]
    except ValueError as error:
        raise InputError(
            f"Cannot read the command {command!r}: {error}. Check its quotes."
        ) from None
