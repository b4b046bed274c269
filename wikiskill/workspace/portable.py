"""Paths in the saved commands, kept relative so that a clone finds the files beside it."""

import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from wikiskill.core import plugins
from wikiskill.system.commands import with_words

MARK = "$WORKSPACE/"
SETTINGS = ("agent", "grader", "strategy", "environment")


def relative(name: str, root: Path) -> str:
    """A path such as /usr/bin/awk, which shares no folder with the workspace, stays."""

    def shorten(path: str) -> str:
        is_near = path.startswith("/") and Path(path).parts[:2] == root.parts[:2]
        return MARK + os.path.relpath(path, root) if is_near else path

    return with_paths(name, shorten)


def absolute(name: str, root: Path) -> str:
    def lengthen(path: str) -> str:
        is_marked = path.startswith(MARK)
        return os.path.normpath(root / path.removeprefix(MARK)) if is_marked else path

    return with_paths(name, lengthen) if MARK in name else name


def with_paths(name: str, change: Callable[[str], str]) -> str:
    if name.startswith("command:"):
        return "command:" + with_paths(name.removeprefix("command:"), change)
    if plugins.is_reference(name) or re.fullmatch(r"[/$][^'\"]*\.py:[\w.]+", name):
        file, _, attribute = name.rpartition(":")
        return f"{change(file)}:{attribute}"

    def changed(typed: str, before: str) -> str:
        word = "".join(shlex.split(typed))
        # Only what was quoted as we quote: other words may hold a glob or a variable.
        is_plain = typed == shlex.quote(word)
        return shlex.quote(change(word)) if is_plain and change(word) != word else typed

    return with_words(name, changed)
