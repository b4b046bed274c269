"""Whether the user's task file has changed since the workspace last read it."""

import hashlib

from wikiskill.core.record import Files
from wikiskill.core.settings import Settings
from wikiskill.workspace.layout import Workspace

TASK_FILE_DIGEST = "tasks/source.sha256"


def saving_digest(workspace: Workspace, settings: Settings) -> Files:
    found = _digest(workspace, settings)
    return {TASK_FILE_DIGEST: f"{found}\n"} if found else {}


def has_task_file_changed(workspace: Workspace) -> bool:
    """False where the file is not at hand, as in a clone."""
    saved = workspace.read(TASK_FILE_DIGEST).strip()
    return bool(saved) and _digest(workspace, workspace.settings()) not in (saved, None)


def _digest(workspace: Workspace, settings: Settings) -> str | None:
    path = workspace.root / (settings.tasks or "")
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
