"""A workspace in the user's own repository, and in two clones at once."""

import subprocess
from pathlib import Path

import pytest
from attempts import commit
from conftest import all_text, cli, cli_json, git, program, write, write_csv
from scripted import tickets
from stand_ins import MY_AGENT


@pytest.fixture
def project(server, monkeypatch):
    """A repository with an agent, its tasks, and a workspace after two iterations."""
    program("my project/agent.py", MY_AGENT)
    write_csv("my project/tickets.csv", tickets(12))
    commit("my project", "Start", {"app.txt": "one"})
    monkeypatch.chdir("my project")
    job = ["--tasks", "tickets.csv", "--agent", "./agent.py", "--iterations", 2, "--exhaustive"]
    cli("evolve", *job, "--optimizer", "openai:m", "--base-url", server.url)
    return Path.cwd()


def test_as_a_folder_it_keeps_its_history_and_leaves_the_users_work(project, monkeypatch):
    story = [entry["subject"] for entry in cli_json("log")["commits"]]
    write("app.txt", "staged")
    git(".", "add", "app.txt")
    cli("attach")
    cli("note", "Be brief.")
    assert git(".", "status", "--short") == "M  app.txt\n"
    assert "160000" not in git(".", "ls-files", "--stage")

    git("..", "clone", "--quiet", project, "elsewhere/clone")
    project.rename(project.with_name("gone"))
    monkeypatch.chdir(project.parent / "elsewhere/clone")
    assert str(project.parent) not in all_text("workspace")
    assert [entry["subject"] for entry in cli_json("log")["commits"]] == [*story, "Note: Be brief."]
    assert cli_json("status")["test"]
    write("workspace/wiki/mine.md", "By hand.")
    done = cli("evolve", "--more", 1)
    assert "measured again" not in done.output
    assert "Iteration 3: accepted" in git(".", "log", "--format=%s")
    assert not Path("workspace/.git").exists()
    assert git(".", "status", "--short") == ""


def test_as_a_branch_it_learns_in_a_worktree(project):
    git("workspace", "push", "--quiet", "..", "HEAD:refs/heads/wikiskill")
    git(".", "worktree", "add", "--quiet", "learned", "wikiskill")
    cli("evolve", "-w", "learned", "--more", 1)
    assert "Iteration 3: accepted" in git(".", "log", "--format=%s", "wikiskill")


def test_attach_needs_a_repository(evolve):
    evolve(iterations=0)
    assert "not inside a git repository" in cli("attach", code=2).stderr


def test_a_note_merges_with_learning_and_two_that_learned_are_refused(evolve, server):
    evolve(iterations=1)
    git(".", "clone", "--quiet", "workspace", "other")
    pull = ("workspace", "pull", "--quiet", "--no-rebase", "../other", "main")
    cli("note", "Ours.")
    cli("note", "Theirs.", "-w", "other")
    cli("evolve", "--more", 1)
    git(*pull)
    assert "- Ours.\n- Theirs.\n" in Path("workspace/wiki/notes.md").read_text()

    cli("evolve", "-w", "other", "--more", 2)
    with pytest.raises(subprocess.CalledProcessError):
        git(*pull)
    for command in (["evolve"], ["export", "--to", "out"], ["note", "Hi"]):
        assert "git merge --abort" in cli(*command, code=2).stderr
    git("workspace", "merge", "--abort")
    cli("evolve", "--more", 1)
