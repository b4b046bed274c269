"""Run another program with a time limit that ends its whole process group."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.system.output import FLOODED, Output
from wikiskill.system.watchdog import watched, watched_writers
from wikiskill.util.text import one_line


@dataclass(frozen=True)
class Finished:
    """The exit code and the output of a process that has ended."""

    code: int | None
    """None if the time limit ended it."""
    stdout: str
    stderr: str
    is_flooded: bool = False

    @property
    def last_words(self) -> str:
        return one_line(f"{self.stdout[-300:]} {self.stderr[-300:]}", 600) or "no output"


async def run_process(
    command: Sequence[str],
    folder: Path,
    timeout: float,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
) -> Finished:
    process = None

    def kill() -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if process:
                os.killpg(process.pid, signal.SIGKILL)

    with (
        tempfile.TemporaryFile() as given,
        Output(kill).collecting() as out,
        Output(kill).collecting() as err,
        watched_writers(out.writing),
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=folder,
                env={**(os.environ if env is None else env), "PWD": str(folder)},
                stdin=given,
                stdout=out.writing,
                stderr=err.writing,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(
                f"Cannot start {command[0]}: {error.strerror}. Check that it is installed and "
                "executable (chmod +x), and that a script starts with a #! line."
            ) from None
        with watched(process.pid):
            try:
                code: int | None = await asyncio.wait_for(process.wait(), timeout)
            except TimeoutError:
                code = None
            finally:
                kill()
                await process.wait()
        stdout, stderr = out.text(), err.text()
        if out.is_flooded or err.is_flooded:
            return Finished(-signal.SIGKILL, stdout, f"{stderr}\n[Ended, as {FLOODED}]", True)
        return Finished(code, stdout, stderr)


@contextlib.contextmanager
def fresh_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="wikiskill-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()
