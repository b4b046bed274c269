"""Move a workspace's history into the repository around it, where it is a plain folder."""

import os
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.system.process import fresh_folder
from wikiskill.system.repositories import GitError, git, git_text
from wikiskill.util.text import plural
from wikiskill.workspace.layout import Workspace

_DETAILS = ("AUTHOR_NAME", "AUTHOR_EMAIL", "AUTHOR_DATE", "COMMITTER_NAME", "COMMITTER_EMAIL")


def attach(workspace: Workspace) -> str:
    with workspace.locked():
        if workspace.git.is_attached:
            return f"{workspace.root} is part of your repository already."
        workspace.adopt_edits()
        top, prefix, head = _place_in_repository(workspace.root)
        names = git_text(workspace.root, "rev-list", "--reverse", "--first-parent", "HEAD").split()
        git(top, "fetch", "--quiet", "--no-tags", "--", str(workspace.root), "HEAD")
        tip = _replayed(top, prefix, head, names)
        git(top, "update-ref", "-m", "wikiskill attach", "HEAD", tip, head)
        git(top, "--literal-pathspecs", "reset", "--quiet", "--", prefix)
        (workspace.root / ".git").rename(workspace.private / f"git-before-{tip[:8]}")
    return (
        f"Added {plural(len(names), 'commit')} to your current branch, under {prefix}/. From now "
        "on wikiskill commits there, and touches nothing outside that folder."
    )


def _place_in_repository(root: Path) -> tuple[Path, str, str]:
    """The repository's root, the workspace's path in it, and its latest commit."""
    try:
        top = Path(git_text(root.parent, "rev-parse", "--show-toplevel"))
        head = git_text(top, "rev-parse", "--verify", "HEAD")
    except GitError:
        raise InputError(
            f"{root} is not inside a git repository that has a commit. Move it into one."
        ) from None
    if not (root / ".git").is_dir():
        raise InputError(f"{root} is a worktree or a submodule, so its history travels already.")
    return top, root.relative_to(top).as_posix(), head


def _replayed(top: Path, prefix: str, head: str, names: list[str]) -> str:
    """With an index of its own, so that what the user has staged stays as it is."""
    with fresh_folder() as scratch:
        index = {"GIT_INDEX_FILE": str(scratch / "index")}
        git(top, "read-tree", head, variables=index)
        for name in names:
            removal = ["rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch"]
            git(top, "--literal-pathspecs", *removal, "--", prefix, variables=index)
            git(top, "read-tree", f"--prefix={prefix}/", name, variables=index)
            tree = git(top, "write-tree", variables=index).decode().strip()
            log = ["log", "-1", "--no-show-signature", "--format=%an%n%ae%n%aI%n%cn%n%ce%n%B"]
            *details, message = git(top, *log, name).split(b"\n", len(_DETAILS))
            who = {f"GIT_{k}": os.fsdecode(v) for k, v in zip(_DETAILS, details, strict=True)}
            made = git(top, "commit-tree", tree, "-p", head, stdin=message, variables=who)
            head = made.decode().strip()
    return head
