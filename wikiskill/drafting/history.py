"""A repository's commits, with their changes sorted into code and tests."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from wikiskill.system.repositories import git, git_text

MAX_FILES = 40
_TEST_FILE = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests?|[^/]*(?:_tests?|\.test|[._]spec|Tests?))"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|exs|sh|c|cc|cpp)$"
)
_TEST_SUPPORT = re.compile(r"(?:^|/)(?:(?:tests?|specs?|__tests__|testdata)/|conftest\.py$)")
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

    @property
    def id(self) -> str:
        return self.hash[:12]

    @property
    def tests(self) -> list[str]:
        """Test files and their data, as far as they are there after the commit."""
        return [path for path, kind in self.changes.items() if _is_test(path) and kind != "D"]

    @property
    def runnable_tests(self) -> list[str]:
        return [path for path in self.tests if _TEST_FILE.search(path)]

    @property
    def removed_tests(self) -> list[str]:
        return [path for path, kind in self.changes.items() if _is_test(path) and kind == "D"]

    @property
    def code(self) -> list[str]:
        return [path for path in self.changes if not _is_test(path) and not _PROSE.search(path)]

    def why_no_task(self) -> str:
        if len(self.parents) != 1:
            return "it is a merge" if self.parents else "it has no parent"
        if not self.tests:
            return "it changes no test"
        if not self.code:
            return "it changes no code"
        if len(self.changes) > MAX_FILES:
            return f"it changes over {MAX_FILES} files"
        if any(";" in path or not path.isprintable() for path in self.tests):
            return "a test's name cannot stand in the `hidden` column"
        return "" if self.message else "it has no message"

    def content(self, path: str) -> bytes:
        return git(self.source, "cat-file", "blob", f"{self.hash}:{path}")

    def diff(self, paths: list[str]) -> bytes:
        between = ["diff-tree", "--patch", "--binary", self.parents[0], self.hash]
        return git(self.source, "--literal-pathspecs", *between, "--", *paths)


def _is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path) or _TEST_SUPPORT.search(path))


def hashes(source: Path) -> list[str]:
    """Newest first, since those are the likeliest to run with today's tools."""
    return git_text(source, "rev-list", "HEAD", "--").split()


def read_commit(source: Path, name: str) -> Commit:
    log = ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=parents %P%n%B"]
    parents, _, message = git_text(source, *log, name, "--").partition("\n")
    listing = git(source, "diff-tree", "-r", "-z", "--no-commit-id", "--name-status", name, "--")
    fields = os.fsdecode(listing).split("\0")[:-1]
    changes = dict(zip(fields[1::2], fields[::2], strict=True))
    return Commit(source, name, parents.split()[1:], _TRAILER.sub("", message).strip(), changes)
