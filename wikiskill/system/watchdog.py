"""A small process that ends our children when we end, even by `kill -9`."""

import contextlib
import functools
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator

# Its input closes when we end, however that comes about.
_SOURCE = """
import glob, json, os, subprocess, sys
jobs = {}
for line in sys.stdin:
    name, job = json.loads(line)
    jobs[name] = job
    if job is None:
        del jobs[name]
ending = list(jobs.values())
for stdout in glob.glob("/proc/[0-9]*/fd/1"):
    try:
        if os.readlink(stdout) in ending:
            ending.append(os.getpgid(int(stdout.split("/")[2])))
    except OSError:
        pass
ending = [job for job in ending if not isinstance(job, str)]
for job in sorted(ending, key=lambda job: not isinstance(job, int)):
    try:
        os.killpg(job, 9) if isinstance(job, int) else subprocess.run(job, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        pass
"""
_names = itertools.count()


@contextlib.contextmanager
def watched(job: int | str | list[str]) -> Iterator[None]:
    """Should we die meanwhile, kill that group or that pipe's writers, or run that command."""
    name = next(_names)
    _tell(name, job)
    try:
        yield
    finally:
        _tell(name, None)


def watched_writers(pipe: int) -> contextlib.AbstractContextManager[None]:
    """Covers a child from its start, before we have its id: Linux finds it by its stdout."""
    return watched(f"pipe:[{os.fstat(pipe).st_ino}]")


def _tell(name: int, job: int | str | list[str] | None) -> None:
    pipe = _watchdog(os.getpid()).stdin
    assert pipe
    with contextlib.suppress(BrokenPipeError):
        pipe.write(json.dumps([name, job]).encode() + b"\n")


@functools.cache
def _watchdog(owner: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SOURCE],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        cwd="/",
        start_new_session=True,
    )
