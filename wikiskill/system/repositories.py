"""Reading a user's git repository, which is never written to."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line

_URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CONFIG = [
    f"core.hooksPath={os.devnull}",
    "core.autocrlf=false",
    "core.quotePath=false",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
]
# Set inside a hook, these would turn every command on the user's own repository.
_LOCATIONS = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+)")


class GitError(InputError):
    """A git command on a task's repository failed."""


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _LOCATIONS.fullmatch(name)}


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    settings = [part for setting in _CONFIG for part in ("-c", setting)]
    finished = subprocess.run(
        ["git", "-C", str(folder), *settings, *arguments],
        input=stdin,
        capture_output=True,
        env={**environment(), "GIT_TERMINAL_PROMPT": "0", **(variables or {})},
    )
    if finished.returncode:
        raise GitError(one_line(finished.stderr.decode(errors="replace"), 300))
    return finished.stdout


def git_text(folder: Path, *arguments: str) -> str:
    return git(folder, *arguments).decode(errors="replace").strip()


def is_url(repo: str) -> bool:
    return bool(_URL.match(repo))


def check_url(url: str) -> None:
    if re.match(r"https?://[^/]*@", url):
        raise InputError(
            "A repository's address holds a user name or a token, which would be saved. Leave it "
            "out, and let git's credential helper supply it."
        )


def local_copy(repo: str, base: Path, mirrors: Path) -> Path:
    """The repository itself if it is a path from `base`, else a mirror that is cloned once."""
    if not is_url(repo):
        return (base / Path(repo).expanduser()).resolve()
    check_url(repo)
    mirror = mirrors / f"{digest(repo)[:16]}.git"
    if not mirror.exists():
        mirrors.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=mirrors) as partial:
            try:
                git(Path(partial), "clone", "--quiet", "--mirror", "--", repo, "clone")
            except GitError as error:
                raise InputError(
                    f"Cannot clone {repo}: {error} Check that `git clone` works on it."
                ) from None
            shutil.move(Path(partial) / "clone", mirror)
    return mirror


def is_full_hash(commit: str) -> bool:
    return bool(_FULL_HASH.fullmatch(commit))


def full_hash(repository: Path, commit: str) -> str:
    """Of a hash, a tag or a branch."""
    try:
        inside = git_text(repository, "rev-parse", "--show-prefix")
    except GitError:
        raise InputError(f"{repository} is not a git repository. Check the path.") from None
    if inside:
        raise InputError(
            f"{repository} is a folder inside a git repository. Name the repository's root, and "
            f"start its commands with `cd {inside} &&`."
        )
    try:
        return git_text(
            repository, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}"
        )
    except GitError:
        raise InputError(
            f"There is no commit {one_line(commit, 70)!r} in {repository}. Check it, or fetch it."
        ) from None
