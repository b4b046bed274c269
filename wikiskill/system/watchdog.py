"""A small process that ends our children when we end, even by `kill -9`."""

import contextlib
import functools
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

# Its input closes when we end, however that comes about.
_SOURCE = """
import json, os, subprocess, sys
jobs = {}
for line in sys.stdin:
    name, job = json.loads(line)
    jobs[name] = job
    if job is None:
        del jobs[name]
for job in sorted(jobs.values(), key=lambda job: not isinstance(job, int)):
    try:
        os.killpg(job, 9) if isinstance(job, int) else subprocess.run(job, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        pass
"""
_names = itertools.count()


@contextlib.contextmanager
def watched(job: int | Sequence[str]) -> Iterator[None]:
    """Should we die meanwhile, that process group is killed, or that command is run."""
    name = next(_names)
    _tell(name, job)
    try:
        yield
    finally:
        _tell(name, None)


def _tell(name: int, job: int | Sequence[str] | None) -> None:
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
