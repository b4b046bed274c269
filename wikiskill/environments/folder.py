"""Tools over the attempt's own folder."""

import fnmatch
from collections.abc import Callable, Iterator
from pathlib import Path

from wikiskill.core.task import Task
from wikiskill.environments import EnvironmentContext
from wikiskill.environments.toolbox import RefusedError, Toolbox
from wikiskill.system.process import run_process
from wikiskill.util.encoding import decode
from wikiskill.util.text import clip

PAGE = 6000
COMMAND_SECONDS = 120


class Documents(Toolbox):
    """The task's files, for reading only, so it needs no sandbox."""

    instructions = "The task's files are in your folder. Find what you need with the tools."

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        listing = f"\n\nFiles: {', '.join(list(task.files)[:20])}" if task.files else ""
        self.folder = context.folder
        super().__init__(task.input + listing, self.functions())

    def functions(self) -> list[Callable[..., object]]:
        return [self.glob, self.search, self.read]

    def glob(self, pattern: str) -> str:
        """List the files whose paths match a pattern such as *.txt."""
        names = [
            name for name in self._names() if fnmatch.fnmatch(name, pattern.removeprefix("**/"))
        ]
        return clip("\n".join(names), PAGE) or "No file matches."

    async def search(self, pattern: str, path: str = ".") -> str:
        """Find a regular expression in the files. Each hit gives its offset, for read."""
        # grep rather than `re`: a model's pattern may never finish, and a process can be ended.
        target = str(self._inside(path).relative_to(self.folder))
        command = ["grep", "-rHboiIE", "-m", "20", "-e", pattern, "--", target]
        finished = await run_process(command, self.folder, 10)
        if finished.code not in (0, 1):
            raise RefusedError(f"the search failed: {finished.last_words}")
        hits = [line.split(":", 2) for line in finished.stdout.split("\n")[:20]]
        shown = [self._around(hit[0], int(hit[1])) for hit in hits if hit[1:] and hit[1].isdigit()]
        return clip("\n".join(shown), PAGE) or "No match."

    def read(self, path: str, offset: int = 0) -> str:
        """Read a page of a file, starting at an offset."""
        text, size = self._window(path, max(offset, 0), PAGE)
        if "\0" in text:  # One page of it would fill a small model's context.
            raise RefusedError(f"{path} is not a text file. Open it with a program")
        end = max(offset, 0) + PAGE
        return text + (f"\n[Read on from offset {end} of {size}.]" if end < size else "")

    def _around(self, path: str, offset: int) -> str:
        start = max(offset - 100, 0)
        return (
            f"{path.removeprefix('./')} at {start}: "
            f"{' '.join(self._window(path, start, 300)[0].split())}"
        )

    def _window(self, path: str, offset: int, length: int) -> tuple[str, int]:
        file = self._inside(path)
        if not file.is_file():
            raise RefusedError(f"there is no file {path}")
        with file.open("rb") as handle:
            handle.seek(min(offset, file.stat().st_size))
            return decode(handle.read(length), "utf-8"), file.stat().st_size

    def _names(self) -> Iterator[str]:
        files = (path for path in sorted(self.folder.rglob("*")) if path.is_file())
        return (path.relative_to(self.folder).as_posix() for path in files)

    def _inside(self, path: str) -> Path:
        try:
            resolved = (self.folder / path).resolve()
            resolved.exists()
        except (OSError, ValueError, RuntimeError):
            raise RefusedError("that is not a usable path") from None
        if not resolved.is_relative_to(self.folder):
            raise RefusedError(f"{path} is outside your folder")
        return resolved


class Folder(Documents):
    """The attempt's folder with a sandboxed shell, and tools to read, write and search."""

    instructions = "You work in a folder of your own, with a shell and no network."
    needs_sandbox = True

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        self.sandbox = context.sandbox
        super().__init__(task, context)

    def _inside(self, path: str) -> Path:
        if self.sandbox.workdir:
            path = path.removeprefix(f"{self.sandbox.workdir}/")
        return super()._inside(path)

    def functions(self) -> list[Callable[..., object]]:
        return [self.shell, self.read, self.write, self.search]

    async def shell(self, command: str) -> str:
        """Run a bash command in your folder."""
        if "\0" in command or len(command.encode()) > 100_000:
            raise RefusedError("that command is too long. Write it to a file and run the file")
        finished = await self.sandbox.run(command, self.folder, COMMAND_SECONDS)
        output = clip((finished.stdout + finished.stderr).replace(str(self.folder), "."), PAGE)
        if finished.code is None:
            return f"{output}\n[Ended after {COMMAND_SECONDS} s.]"
        if finished.code:
            return f"{output}\n[Exit code {finished.code}.]"
        return output or "Done."

    def write(self, path: str, content: str) -> str:
        """Create or replace a file."""
        file = self._inside(path)
        if file.exists() and not file.is_file():
            raise RefusedError(f"{path} is not a plain file")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise RefusedError(f"a folder in {path} is a file") from None
        file.write_text(content, encoding="utf-8")
        return f"Wrote {path}."
