"""Pin the repository and the commit that a row names, so that the task cannot drift."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.system.checkouts import Checkouts
from wikiskill.system.repositories import check_url, full_hash, is_full_hash, is_url, local_copy


@dataclass
class Commits:
    """Looks up each commit once, for the workspace at `root`."""

    root: Path
    _found: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)

    def find(self, repo: str, commit: str, folder: Path, place: str) -> tuple[str, str]:
        """A URL or a path from the workspace, and the full hash. `repo` starts at `folder`."""
        if (repo, commit) not in self._found:
            try:
                self._found[repo, commit] = self._look_up(repo, commit, folder)
            except InputError as error:
                raise InputError(f"In {place}: {error}") from None
        return self._found[repo, commit]

    def _look_up(self, repo: str, commit: str, folder: Path) -> tuple[str, str]:
        if is_url(repo):
            check_url(repo)
            if is_full_hash(commit):
                return repo, commit
        source = local_copy(repo, folder, Checkouts.of_workspace(self.root).store)
        return repo if is_url(repo) else os.path.relpath(source, self.root), full_hash(
            source, commit
        )
