import errno
import os
import random
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest
from conftest import all_text, cli, flags, git, start, write
from scripted import Server, tickets

import wikiskill
from wikiskill.workspace.store import Store

WIDTH = 4


def story(workspace):
    """Trace names end in a hash that covers the server's port, which differs between tests."""
    pages = all_text(f"{workspace}/skills", f"{workspace}/wiki")
    return git(workspace, "log", "--format=%s"), re.sub(r"-[0-9a-f]{8}\b", "", pages)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The story of an undisturbed run, and the calls that it needed."""
    folder = tmp_path_factory.mktemp("clean")
    with Server() as server:
        settings = {"model": "openai:m", "base_url": server.url, "concurrency": WIDTH}
        wikiskill.evolve(folder, tasks=tickets(), iterations=3, progress=False, **settings)
    return story(folder), len(server.requests)


def assert_sound(workspace):
    git(workspace, "fsck", "--strict")
    assert git(workspace, "status", "--porcelain") == ""


def git_that_kills(after):
    """Stands in front of git, and kills the run as its `after`th git command starts."""
    script = f"""#!/bin/sh
echo >> "$HOME/git-calls"
if [ "$(wc -l < "$HOME/git-calls")" -eq {after} ]; then
  case "$*" in *update-index*|*" commit "*) touch "$GIT_DIR/index.lock" "$GIT_DIR/HEAD.lock";; esac
  kill -9 $PPID; exit 1
fi
exec {shutil.which("git")} "$@"
"""
    write("bin/git", script).chmod(0o755)
    return os.environ | {"PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}"}


@pytest.mark.parametrize("seed", range(20))
def test_a_kill_at_any_point_resumes_to_the_same_result(job, clean, server, seed):
    """Even seeds die during a model call, odd ones during a git command."""
    expected, needed = clean
    draw = random.Random(seed)
    arguments = ["evolve", *flags(job), "--concurrency", WIDTH, "--iterations", 3]
    if seed % 2:
        process = start(*arguments, env=git_that_kills(draw.randrange(2, 38)))
    else:
        fatal = draw.randrange(1, needed - WIDTH)
        server.fault = lambda body: len(server.requests) >= fatal and process.kill()
        process = start(*arguments)
    process.communicate()
    assert process.returncode == -signal.SIGKILL

    server.fault = lambda body: None
    cli(*arguments)
    assert story("workspace") == expected
    assert len(server.requests) - needed <= WIDTH
    assert_sound("workspace")


def test_ctrl_c_exits_130_and_a_second_run_is_refused_meanwhile(job, server):
    waiting = threading.Event()
    release = threading.Event()
    curator = server.curator

    def held_curator(body):
        waiting.set()
        release.wait(60)
        return curator(body)

    server.curator = held_curator
    process = start("evolve", *flags(job), "--more", 2)
    assert waiting.wait(60)

    assert "Another wikiskill run" in cli("evolve", code=2).stderr
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    release.set()
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert "1 of 2 proposals" in cli("evolve", *flags(job), "--more", 2).stdout


@pytest.mark.parametrize("fails_at", [1, 5, 14, 30, 41, 47])
def test_a_full_disk_loses_nothing(evolve, clean, monkeypatch, fails_at):
    real = Store._write
    writes = iter(range(1, 10**6))

    def full(self, file, content, durable=False):
        if next(writes) >= fails_at:
            (self.private / "partial").write_bytes(content[:3])
            raise OSError(errno.ENOSPC, "No space left on device")
        real(self, file, content, durable)

    with monkeypatch.context() as patch, pytest.raises(wikiskill.RunError, match="disk space"):
        patch.setattr(Store, "_write", full)
        evolve(iterations=3)
    evolve(iterations=3)
    assert story("workspace") == clean[0]
    assert_sound("workspace")


def test_a_lock_of_the_users_own_git_is_left_alone(evolve):
    evolve(iterations=0)
    lock = write("workspace/.git/index.lock", "")
    for _ in range(2):
        with pytest.raises(wikiskill.RunError, match=r"index\.lock"):
            evolve(iterations=1)
    lock.unlink()
    assert len(evolve(iterations=1).iterations) == 1
