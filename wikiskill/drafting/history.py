"""A repository's commits, with their changes sorted into code and tests."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from wikiskill.system.repositories import git, git_text
from wikiskill.system.repository_tests import is_runnable_test, is_test

MAX_FILES = 40
ID_CHARS = 12
_LINK_MODES = ("120000", "160000")
_PROSE = re.compile(r"(?i)\.(?:md|rst|txt|adoc)$|^(?:docs?|\.github)/|^(?:change|news|auth)\w*$")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|cc): .*$|^\(cherry picked from .*$")


@dataclass(frozen=True)
class Commit:
    """One commit of the repository at `source`."""

    source: Path
    hash: str
    parents: list[str]
    message: str
    changes: dict[str, str]
    """Each path with git's letter for what happened to it."""
    links: frozenset[str]
    """The paths that are symbolic links or submodules afterwards."""

    @property
    def id(self) -> str:
        return self.hash[:ID_CHARS]

    @property
    def tests(self) -> list[str]:
        """Test files and their data, as far as they are there after the commit."""
        return [path for path, kind in self.changes.items() if is_test(path) and kind != "D"]

    @property
    def runnable_tests(self) -> list[str]:
        return [path for path in self.tests if is_runnable_test(path)]

    @property
    def removed_tests(self) -> list[str]:
        return [path for path, kind in self.changes.items() if is_test(path) and kind == "D"]

    @property
    def code(self) -> list[str]:
        return [path for path in self.changes if not is_test(path) and not _PROSE.search(path)]

    def why_no_task(self) -> str:
        if len(self.parents) != 1:
            return "it is a merge" if self.parents else "it has no parent"
        if not self.tests:
            return "it changes no test"
        if not self.code:
            return "it changes no code"
        if len(self.changes) > MAX_FILES:
            return f"it changes over {MAX_FILES} files"
        if self.links.intersection(self.tests):
            return "it adds a link or a submodule to the tests"
        if any(re.search(r"[;\\]|^[\s[]|\s$", p) or not p.isprintable() for p in self.tests):
            return "a test's name cannot stand in the `hidden` column"
        return "" if self.message else "it has no message"

    def content(self, path: str) -> bytes:
        return git(self.source, "cat-file", "blob", f"{self.hash}:{path}")

    def diff(self, paths: list[str]) -> bytes:
        between = ["diff-tree", "--patch", "--binary", self.parents[0], self.hash]
        return git(self.source, "--literal-pathspecs", *between, "--", *paths)


def hashes(source: Path) -> list[str]:
    """Newest first, since those are the likeliest to run with today's tools."""
    return git_text(source, "rev-list", "--date-order", "HEAD", "--").split()


def read_commit(source: Path, name: str) -> Commit:
    log = ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=parents %P%n%B"]
    parents, _, message = git_text(source, *log, name, "--").partition("\n")
    listing = git(source, "diff-tree", "-r", "-z", "--no-commit-id", "--raw", name, "--")
    fields = os.fsdecode(listing).split("\0")[:-1]
    entries = dict(zip(fields[1::2], map(str.split, fields[::2]), strict=True))
    changes = {path: entry[-1] for path, entry in entries.items()}
    links = frozenset(path for path, entry in entries.items() if entry[1] in _LINK_MODES)
    message = _TRAILER.sub("", message).strip()
    return Commit(source, name, parents.split()[1:], message, changes, links)
