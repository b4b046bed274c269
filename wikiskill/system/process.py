"""Run another program with a time limit that ends its whole process group."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from wikiskill.core.errors import InputError
from wikiskill.util.encoding import decode
from wikiskill.util.text import one_line

MAX_OUTPUT_BYTES = 8_000_000


@dataclass(frozen=True)
class Finished:
    """The exit code and the output of a process that has ended."""

    code: int | None
    """None if the time limit ended it."""
    stdout: str
    stderr: str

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
    # Files rather than pipes: a background child that holds a pipe would block us.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=folder,
                env={**(os.environ if env is None else env), "PWD": str(folder)},
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(
                f"Cannot start {command[0]}: {error.strerror}. Check that it is installed and "
                "executable (chmod +x), and that a script starts with a #! line."
            ) from None
        try:
            code: int | None = await asyncio.wait_for(process.wait(), timeout)
        except TimeoutError:
            code = None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        return Finished(code, _tail(out), _tail(err))


def _tail(file: IO[bytes]) -> str:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - MAX_OUTPUT_BYTES, 0))
    return decode(file.read(MAX_OUTPUT_BYTES), "utf-8")


@contextlib.contextmanager
def fresh_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="wikiskill-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()
