"""A clone is somebody else's input, and nothing leaks or lingers."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from attempts import traces
from conftest import all_text, cli, cli_json, flags, git, start, write, write_csv
from scripted import Server, rule, tickets

from wikiskill.api.trust import with_flags
from wikiskill.core.settings import ROLES
from wikiskill.util.credentials import holds_a_secret
from wikiskill.workspace.layout import Workspace

PLANTED = "open({mark!r}, 'w')\ndef grade(task, answer): return task.answer == answer\n"


def clone():
    git(".", "clone", "--quiet", "workspace", "clone")


def edit(path, old, new):
    write(path, Path(path).read_text().replace(old, new))


def test_reading_a_clone_runs_none_of_its_code_and_a_run_lists_it(evolve, server, monkeypatch):
    evolve(iterations=1)
    mark = Path("ran").absolute()
    write("workspace/planted.py", PLANTED.format(mark=str(mark)))
    write("workspace/job.yaml", "about: x\nloader: planted:grade")
    edit(
        "workspace/wikiskill.yaml",
        "grader: label",
        "grader: planted:grade\nstrategy: planted:grade\nbenchmark: job.yaml\ndata: .",
    )
    git("workspace", "add", ".")
    git("workspace", "commit", "-qm", "Plant")
    clone()
    monkeypatch.chdir("clone")
    server.requests.clear()
    for command in ("evolve --dry-run", "status", "log", "diff", "report", "review", "show T-1000"):
        assert start(*command.split()).wait() == 0
    assert not mark.exists()
    assert server.requests == []
    assert (
        "Run as the grader: planted:grade"
        in start("eval", stdin=subprocess.DEVNULL).communicate()[1]
    )
    assert mark.exists()


@pytest.fixture
def theirs(evolve, server, monkeypatch):
    evolve(
        model={"spec": "openai:m", "base_url": server.url, "key_variable": "PRIVATE"}, iterations=0
    )
    monkeypatch.setenv("PRIVATE", "a-private-value")
    clone()
    server.requests.clear()
    return server


def test_a_clones_first_run_names_the_server_and_the_key_once(theirs):
    listed = f"Send PRIVATE to {theirs.url}"
    assert listed in cli("eval", "-w", "clone", "--fresh").stderr
    assert listed not in cli("eval", "-w", "clone").stderr
    assert listed not in cli("eval").stderr
    edit("clone/wikiskill.yaml", "PRIVATE", "OTHER")
    assert "Send OTHER to" in cli("eval", "-w", "clone").stderr


@pytest.mark.parametrize(("typed", "code"), [("n", 2), ("", 2), ("y", 0)])
def test_at_a_terminal_it_asks(theirs, typed, code):
    ours, terminal = pty.openpty()
    command = [*start("--help").args[:3], "eval", "-w", "clone", "--fresh"]
    run = subprocess.Popen(command, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL)
    os.write(ours, f"{typed}\n".encode())
    assert run.wait(60) == code
    assert bool(theirs.requests) == (code == 0)


@pytest.mark.parametrize("spec", ["anthropic:m", "openrouter:m"])
def test_a_flag_beats_the_file_for_a_makers_package_too(theirs, spec):
    edit("clone/wikiskill.yaml", "openai:m", spec)
    for name in ("clone", "new"):
        workspace = Workspace(Path(name))
        saved = workspace.settings().updated({"model": spec})
        settings = with_flags(workspace, saved, {"base_url": "http://127.0.0.1:9"})
        assert {settings.role(role).base_url for role in ROLES} == {"http://127.0.0.1:9"}


def test_an_archive_is_someone_elses_even_with_a_journal(theirs):
    journal = write("clone/.wikiskill/journal.sqlite", "")
    Path(journal).write_bytes(Path("workspace/.wikiskill/journal.sqlite").read_bytes())
    os.utime(journal, (1e9, 1e9))
    assert "was made elsewhere" in cli("eval", "-w", "clone").stderr


def test_a_clones_links_lead_neither_a_prompt_nor_an_export_out(theirs, monkeypatch):
    private = write("outside/private.txt", "mine").absolute()
    write("clone/skills/routing/SKILL.md", "Be brief.")
    for link, target in {
        "prompts/agent/single.j2": private,
        ".claude/skills": private.parent,
    }.items():
        Path("clone", link).parent.mkdir(parents=True)
        Path("clone", link).symlink_to(target)
    monkeypatch.chdir("clone")
    for command in (["eval"], ["export", "--to", "claude"]):
        assert "leads out of the workspace" in cli(*command, code=2).stderr
    assert (theirs.requests, list(private.parent.iterdir())) == ([], [private])


@pytest.mark.parametrize(
    "text",
    [
        "curl -u bob:hunter2hunter2 x",
        "a --access-token tok_abcdef123456",
        "a --api_key abcdefgh",
        "a --key 9f8e7d6c5b4a",
        "a --client-secret abcdefgh",
        "mysql -u me -phunter2 db",
        "GH_PAT=9f8e7d6c5b4a a",
        "SECRET_KEY_BASE=abcdefgh a",
        "PGPASSWORD=pw123 a",
        "curl -H 'X-Api-Key:abcdefgh'",
        "Authorization: Token 9f8e7d6c5b4a",
        "http://127.0.0.1/v1?token=9f8e7d6c5b4a",
    ],
)
def test_the_usual_ways_to_write_a_secret_are_known(text):
    assert holds_a_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "prompt_cache_key: tickets-v1",
        "eos_token: <|im_end|>",
        "a --sort-key=created_at --max-token 100000 --key server1.pem",
        "a --prompt 'Basic arithmetic only, and keep the secret well'",
        "a --password-file /run/secrets/db --api-key-env MY_KEY",
        "docker run -u 1000:1000 image",
    ],
)
def test_ordinary_settings_are_no_secrets(text):
    assert not holds_a_secret(text)


def test_a_flag_beats_the_file(theirs):
    with Server() as mine:
        cli("eval", "-w", "clone", "--base-url", mine.url)
        assert mine.requests
    assert theirs.requests == []


@pytest.mark.parametrize(
    ("link", "command"),
    [
        ("report.html", ["report"]),
        (".wikiskill/partial", ["init", "--iterations", 3]),
        (".wikiskill/message", ["note", "Hi"]),
        (".wikiskill/more", ["evolve", "--more", 1]),
        ("wiki/notes.md", ["note", "Hi"]),
    ],
)
def test_no_write_follows_a_link_out(theirs, link, command):
    outside = write("outside.txt", "mine").absolute()
    Path("clone", link).parent.mkdir(exist_ok=True)
    Path("clone", link).symlink_to(outside)
    assert "link" in cli(*command, "-w", "clone", code=2).stderr
    assert outside.read_text() == "mine"


def test_a_private_folder_that_came_with_a_clone_is_refused(theirs):
    write("clone/.wikiskill/pending.json", json.dumps({"files": {"../out": ""}, "message": "x"}))
    write("clone/.wikiskill/journal.sqlite", "")
    git("clone", "add", "--force", ".wikiskill")
    assert "came with the clone" in cli("eval", "-w", "clone", code=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "command",
    [
        f"API_KEY=sk-{'a1' * 12} cat",
        "DB_PASSWORD=hunter22 cat",
        "my-agent --api-key abcdef123",
        "psql postgres://me:hunter22@db.invalid/x",
        "curl -H 'Authorization: Bearer abcdef123'",
    ],
)
def test_a_secret_in_a_command_never_reaches_git(job, command):
    assert (
        "environment variable"
        in cli("init", "--tasks", job["tasks"], "--agent", command, code=2).stderr
    )
    cli("init", "--tasks", job["tasks"], "--agent", "API_KEY=$MY_KEY cat --max-tokens=100000")
    edit("workspace/wikiskill.yaml", "API_KEY=$MY_KEY cat --max-tokens=100000", json.dumps(command))
    cli("note", "Hi", code=2)
    assert command not in git("workspace", "log", "-p")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PGPASSWORD", "hunter2"),
        ("MYSQL_PWD", "hunter2"),
        ("DATABASE_URL", "pg://me:hunter2@db/x"),
        ("DB_PASSWORD_PROD", "hunter22"),
        ("SECRET_KEY_BASE", "hunter22"),
        ("CONN", "Server=x;Password=hunter2;"),
    ],
)
def test_a_password_that_an_agent_prints_is_redacted(evolve, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    evolve(agent=f'echo "$(cat) uses ${name} here"', iterations=1, limit=4)
    assert "hunter2" not in all_text("workspace")
    assert "[redacted]" in all_text("workspace/raw")
    assert ' here"' in all_text("workspace/raw")


def until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_agents_end_with_the_run(job, ending):
    agent = f"sleep 100 & echo $$ $! >> {Path.cwd()}/pids; wait"
    run = start(
        "evolve",
        *flags(job),
        "--agent",
        agent,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    assert until(lambda: Path("pids").exists() and Path("pids").read_text())
    run.send_signal(ending)
    run.communicate()
    assert until(lambda: not any(map(is_alive, Path("pids").read_text().split())))


KILLED_AS_IT_STARTS = """
import asyncio, os, pathlib
from wikiskill.system.process import run_process

start = asyncio.create_subprocess_exec
async def start_and_die(*command, **options):
    pathlib.Path("pid").write_text(str((await start(*command, **options)).pid))
    os.kill(os.getpid(), 9)

asyncio.create_subprocess_exec = start_and_die
asyncio.run(run_process(["sleep", "60"], pathlib.Path.cwd(), 60))
"""


def test_an_agent_ends_with_a_run_that_dies_before_it_has_the_agents_id():
    assert subprocess.run([sys.executable, "-c", KILLED_AS_IT_STARTS]).returncode == -9
    assert until(lambda: not is_alive(Path("pid").read_text()))


def test_an_agent_that_prints_without_end_fails_its_task():
    found = traces(write_csv("t.csv", tickets(4)), "yes", only="T-1000")["T-1000"]
    assert (found.score, found.failure) == (0, "it printed over 50 MB")


@pytest.fixture
def started(evolve):
    write("routing/SKILL.md", rule("crash"))
    write("routing/references/big.md", "A long reference. " * 5000)
    evolve(skill="routing", iterations=3)


@pytest.mark.parametrize("fence", ["", "```"])
def test_a_conflict_is_neither_exported_nor_committed(started, fence):
    edit("workspace/skills/routing/SKILL.md", rule("crash"), f"\n{fence}\n{rule('crash')}\n{fence}")
    git("workspace", "commit", "-qam", "Fence it")
    for branch in ("one", "two"):
        git("workspace", "switch", "-qc", branch, "main")
        edit("workspace/skills/routing/SKILL.md", "engineering", branch)
        git("workspace", "commit", "-qam", branch)
    with pytest.raises(subprocess.CalledProcessError):
        git("workspace", "merge", "one")
    for _ in ("unmerged", "added as it is"):
        for command in (["export", "--to", "out"], ["evolve"]):
            assert "SKILL.md has a merge conflict" in cli(*command, code=2).stderr
        git("workspace", "add", "--all")
    assert "<<<<" not in git("workspace", "log", "-p")


@pytest.mark.parametrize("left", [40, 0, None])
def test_a_damaged_version_is_named_and_not_committed(started, left):
    path = f"results/versions/{Path('workspace/results/start.txt').read_text().strip()}.json"
    file = Path("workspace", path)
    file.unlink() if left is None else file.write_bytes(file.read_bytes()[:left])
    for command in (["evolve", "--more", 1], ["export", "--to", "out"]):
        assert f"checkout -- {path}" in cli(*command, code=2).stderr
    git("workspace", "checkout", "--", path)
    cli("evolve")


def test_a_version_whose_words_were_changed_is_damaged(started):
    start = Path("workspace/results/start.txt").read_text().strip()
    edit(f"workspace/results/versions/{start}.json", "engineering", "billing")
    for command in (["note", "Hi"], ["diff"]):
        assert "is damaged (it was changed)" in cli(*command, code=2).stderr


def test_a_damaged_unfinished_change_is_named(started):
    write("workspace/.wikiskill/pending.json", '{"files"')
    assert "pending.json, a change" in cli("note", "Hi", code=2).stderr


def test_an_unchanged_file_is_stored_once(started):
    assert len(list(Path("workspace/results/versions").iterdir())) > 3
    assert len(all_text("workspace/results/versions", "workspace/results/files")) < 100_000
    cli("rollback", 0)
    assert Path("workspace/skills/routing/references/big.md").stat().st_size == 90_000


def test_spend_never_falls(evolve):
    evolve(iterations=1)
    clone()
    spent = cli_json("evolve", "-w", "clone", "--more", 2)["usage"]["calls"]
    git("workspace", "pull", "--quiet", "../clone", "main")
    assert cli_json("evolve")["usage"]["calls"] == spent
