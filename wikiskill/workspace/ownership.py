"""Whether a workspace was made here, or came from someone else and what of it was approved."""

from wikiskill.core.errors import InputError
from wikiskill.util.hashing import digest
from wikiskill.workspace.store import Store

OWN = "own"


def approval(workspace: Store) -> str:
    """`OWN`, the digest of what was approved, or nothing."""
    mark = workspace.private / "approved"
    if mark.is_file():
        place, _, approved = mark.read_text(errors="replace").partition(" ")
        return approved if place == _place(workspace) else ""
    journal = workspace.private / "journal.sqlite"
    if not journal.exists():
        return ""
    check_private(workspace)
    # Version 0.1 left no mark. An archive can set when a file was written, but not its ctime.
    status = journal.stat()
    return OWN if status.st_size and abs(status.st_ctime - status.st_mtime) < 5 else ""


def approve(workspace: Store, what: str) -> None:
    workspace.private.mkdir(parents=True, exist_ok=True)
    (workspace.private / "approved").write_text(f"{_place(workspace)} {what}")


def check_private(workspace: Store) -> None:
    """What is in .wikiskill/ is trusted: saved replies, and a change to finish after a crash."""
    has_git = (workspace.root / ".git").exists() or workspace.git.is_attached
    if has_git and workspace.git.run("ls-files", "--", workspace.private.name):
        raise InputError(
            f"{workspace.private} came with the clone, though it should never be in git. Remove "
            f"it with: git -C {workspace.root} rm -rf .wikiskill"
        )


def _place(workspace: Store) -> str:
    """A move keeps the inode, and neither a clone nor an archive can choose it."""
    return digest(workspace.private.stat().st_ino)[:16]
