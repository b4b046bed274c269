"""Files in git, changed only by transactions that survive a crash at any point."""

import base64
import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.record import Files
from wikiskill.skills.files import Executable, read_file
from wikiskill.util.encoding import decode
from wikiskill.workspace.git import Git

OWNED = ("wikiskill.yaml", "README.md", "tasks", "raw", "wiki", "skills", "results", "prompts")
IGNORED = ".wikiskill/\n/report.html\n/LAYOUT.md\n__pycache__/\n.DS_Store\n.obsidian/\n"
LOCK_PATIENCE = 1.5


class Store:
    """A folder under git with one writer at a time, whose every change is one commit."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.private = self.root / ".wikiskill"
        self.git = Git(self.root)
        self._pending = self.private / "pending.json"
        self._in_git = self.private / "in-git"

    def read(self, path: str) -> str:
        """Empty if there is no such file."""
        # People edit pages, in any editor. Only wikiskill writes the records.
        encoding = "utf-8" if path.endswith((".json", ".jsonl")) else None
        try:
            return decode((self.root / path).read_bytes(), encoding)
        except FileNotFoundError:
            return ""

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Become the only writer, and finish what a crashed one began."""
        self.private.mkdir(parents=True, exist_ok=True)
        with (self.private / "lock").open("a") as lock:
            self._acquire(lock.fileno())
            self.git.lock_descriptor = lock.fileno()
            try:
                if self._in_git.exists():  # So the locks are ours, not those of the user's git.
                    self.git.clear_locks()
                with self._using_git():
                    self.git.init()
                if self._pending.exists():
                    self._apply(self._unfinished())
                yield
            finally:
                self.git.lock_descriptor = None

    def _unfinished(self) -> Any:
        try:
            return json.loads(self._pending.read_bytes())
        except ValueError:
            raise InputError(
                f"{self._pending}, a change that a crash cut short, is damaged. Remove it, and "
                "look over `git status` there."
            ) from None

    def _acquire(self, descriptor: int) -> None:
        deadline = time.monotonic() + LOCK_PATIENCE  # A killed run's last git may still be ending.
        while True:
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise InputError(
                        f"Another wikiskill run is using {self.root}. Wait for it to end, "
                        "or name another workspace with -w."
                    ) from None
                time.sleep(0.05)

    def commit(self, files: Files, message: str) -> None:
        """The whole change is saved first, so a crash leaves either none of it or a redo."""
        encoded = {
            path: None if content is None else base64.b64encode(_bytes(content)).decode()
            for path, content in files.items()
            if self._differs(path, content)
        }
        if encoded:
            self.adopt_edits()
            programs = [path for path in encoded if isinstance(files[path], Executable)]
            transaction = {"files": encoded, "executable": programs, "message": message}
            self._write(self._pending, json.dumps(transaction).encode(), durable=True)
            self._apply(transaction)

    def adopt_edits(self) -> list[str]:
        """Commit whatever was edited by hand, as the user's."""
        if changed := self.git.changed(OWNED):
            self.check_edits(changed)
            with self._using_git():
                self.git.commit(changed, f"Hand edit: {', '.join(changed[:3])}", as_user=True)
        return changed

    def check_edits(self, paths: Sequence[str]) -> None:
        """Raises InputError for a hand edit that must not be committed."""

    def inside(self, path: str) -> Path:
        file = self.root / path
        target = file.resolve()
        if not target.is_relative_to(self.root) or target.is_relative_to(self.root / ".git"):
            raise InputError(f"{path} leads out of the workspace. Replace the link with a copy.")
        return file

    def _differs(self, path: str, content: str | bytes | None) -> bool:
        file = self.inside(path)
        if content is None or not file.exists():
            return file.exists() or content is not None
        saved = read_file(file)
        if isinstance(saved, Executable) != isinstance(content, Executable):
            return True
        return saved != _bytes(content)

    def _apply(self, transaction: dict[str, Any]) -> None:
        for path, content in transaction["files"].items():
            file = self.inside(path)
            if content is not None:
                self._write(file, base64.b64decode(content))
                if path in transaction.get("executable", ()):
                    file.chmod(0o755)
            elif file.exists():
                file.unlink()
                with contextlib.suppress(OSError):
                    os.removedirs(file.parent)
        with self._using_git():
            self.git.commit(transaction["files"], transaction["message"])
        self._pending.unlink()

    def _write(self, file: Path, content: bytes, durable: bool = False) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.private / "partial"
        with partial.open("wb") as handle:
            handle.write(content)
            if durable:
                handle.flush()
                os.fsync(handle.fileno())
        partial.replace(file)

    @contextlib.contextmanager
    def _using_git(self) -> Iterator[None]:
        self._in_git.touch()
        try:
            yield
        except Exception:  # Git ended by itself and took its own locks with it.
            self._in_git.unlink()
            raise
        self._in_git.unlink()


def _bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
