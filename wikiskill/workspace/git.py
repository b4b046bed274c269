"""The workspace's own repository, or the user's if that tracks the workspace as a folder."""

import contextlib
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError, RunError
from wikiskill.core.settings import FILE_NAME
from wikiskill.util.text import one_line

# The user's global settings must not sign, rewrite, hide or hook what we commit.
_CONFIG = [
    "commit.gpgsign=false",
    f"core.hooksPath={os.devnull}",
    f"core.excludesFile={os.devnull}",
    "core.autocrlf=false",
    "core.quotePath=false",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
]
_IDENTITY = {"name": "wikiskill", "email": "wikiskill@localhost"}


class Git:
    """Runs git commands on one workspace, unaffected by the user's own git settings."""

    def __init__(self, root: Path) -> None:
        try:
            import git
        except ImportError:
            raise InputError("wikiskill keeps its history in git. Install git first.") from None
        self.root = root
        self._git, self._failure = git.Git(root), git.GitCommandError
        self.lock_descriptor: int | None = None
        """Inherited by each git process, so that one which outlives us still holds the lock."""

    @property
    def is_attached(self) -> bool:
        return not (self.root / ".git").exists() and self._prefix != ""

    @cached_property
    def _prefix(self) -> str:
        """The workspace's path in the repository around it, if that tracks it."""
        with contextlib.suppress(RunError):
            return str(self._run({}, "ls-files", "--full-name", "-z", FILE_NAME)).removesuffix(
                f"{FILE_NAME}\0"
            )
        return ""

    def run(self, *arguments: str, **options: Any) -> Any:
        own = {"GIT_DIR": str(self.root / ".git"), "GIT_WORK_TREE": str(self.root)}
        return self._run({} if self.is_attached else own, *arguments, **options)

    def _run(self, place: dict[str, str], *arguments: str, **options: Any) -> Any:
        inherited = [
            name for name in os.environ if name.startswith("GIT_") and "CONFIG" not in name
        ]
        env = {
            **{name: None for name in inherited if name != "GIT_EXEC_PATH"},
            **place,
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_OPTIONAL_LOCKS": "0",
        }
        command = ["git", *(part for setting in _CONFIG for part in ("-c", setting)), *arguments]
        unset = [part for name, value in env.items() if value is None for part in ("-u", name)]
        try:
            return self._git.execute(
                ["env", *unset, *command] if unset else command,
                env={name: value for name, value in env.items() if value},
                pass_fds=[self.lock_descriptor] if self.lock_descriptor else [],
                **options,
            )
        except self._failure as error:
            raise RunError(
                f"git failed in {self.root}: {one_line(str(error.stderr), 300)} "
                "Put that right (is the disk full?), then repeat the command."
            ) from None

    def init(self) -> None:
        if self.is_attached or (self.root / ".git").is_file():  # A file marks a worktree.
            return
        if not all((self.root / ".git" / part).exists() for part in ("HEAD", "objects", "refs")):
            self.run("init", "--quiet", "--initial-branch=main", "--template=")

    def clear_locks(self) -> None:
        folder = self.root / ".git"
        for lock in [*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")]:
            lock.unlink()

    def changed(self, paths: Iterable[str]) -> list[str]:
        listing = self.run("status", "--porcelain", "-z", "--no-renames", "-uall", "--", *paths)
        prefix = self._prefix if self.is_attached else ""
        return [entry[3:].removeprefix(prefix) for entry in listing.split("\0") if entry]

    def commit(self, paths: Iterable[str], message: str, as_user: bool = False) -> None:
        scratch = self.root / ".wikiskill"
        (scratch / "paths").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in paths))
        (scratch / "message").write_text(message.replace("\0", ""), encoding="utf-8")
        with (scratch / "paths").open("rb") as listing:
            self.run("update-index", "--add", "--remove", "-z", "--stdin", istream=listing)
        # What the user has staged elsewhere in their repository stays out of our commits.
        only = ["--", "."] if self.is_attached else []
        if self.run("diff", "--cached", "--name-only", "--no-ext-diff", *only):
            identity = self._user() if as_user else _IDENTITY
            who = [
                part for key, value in identity.items() for part in ("-c", f"user.{key}={value}")
            ]
            self.run(
                *who,
                "commit",
                "--quiet",
                "--cleanup=whitespace",
                "--file",
                str(scratch / "message"),
                *only,
            )

    def _user(self) -> dict[str, str]:
        fallback = {"name": "workspace owner", "email": "owner@localhost"}
        return {k: self.run("config", "--default", v, f"user.{k}") for k, v in fallback.items()}
