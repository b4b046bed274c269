"""A user's command line, which has to work from a fresh folder."""

import re
import shlex
import shutil
from pathlib import Path

from wikiskill.core.errors import InputError

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;|&<>()])+""")


def anchored(command: str) -> str:
    """Make the paths in a command absolute. Other words, quoted or not, stay as typed."""

    def absolute(match: re.Match[str]) -> str:
        word = "".join(shlex.split(match[0]))
        looks_like_path = re.search(r"/|\.\w+$", word) and len(word) < 255
        is_redirect = command[: match.start()].rstrip().endswith(">")
        if looks_like_path and not is_redirect and Path(word).exists():
            return shlex.quote(str(Path(word).absolute()))
        return match[0]

    words_of(command)
    return _WORD.sub(absolute, command)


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
