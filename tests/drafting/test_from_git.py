"""`draft --from-git`."""

import json
from pathlib import Path

import pytest
from attempts import commit, scores
from conftest import all_text, cli, cli_json, git, write_csv
from scripted import prompt_of

from wikiskill.tasks.table import read_table

DRAFT = ("draft", "--from-git", "repo", "--check", "sh {tests}")


@pytest.fixture(autouse=True)
def history():
    """Three commits that make a task, which all change one test file, and four that do not."""
    commit("repo", "Start", {"code": "zero\n", "tests/test_a.sh": "true"})
    for word in ("one", "two"):
        commit("repo", f"Say {word}", {"code": word, "tests/test_a.sh": f"grep {word} code"})
    commit("repo", "Explain", {"README.md": "Words."})
    commit("repo", "Tidy", {"code": "two\n", "tests/test_a.sh": "grep -q two code"})
    commit("repo", "Break", {"code": "two!", "tests/test_a.sh": "echo oops; false"})
    message = "=Say three\n\nSigned-off-by: t <t@localhost>"
    commit(
        "repo",
        message,
        {"code": "three = twice(1) + once(1)", "tests/test_a.sh": "grep three code"},
    )


@pytest.mark.parametrize("file", ["tasks.csv", "out/tasks.jsonl", "tasks.yaml"])
def test_drafted_tasks_pass_with_the_true_change_alone(file):
    before = all_text("repo")
    result = cli_json(*DRAFT, "--to", file)
    assert result["tasks"] == 3
    assert sorted(result["skipped"].values()) == [
        "it changes no test",
        "it has no parent",
        "its tests fail after the change: oops",
        "its tests pass before the change",
    ]
    assert all_text("repo") == before
    assert read_table(Path(file)).rows[0]["input"].strip() == "=Say three"
    apply = f'git -C {Path("repo").absolute()} show "$WIKISKILL_TASK_ID" -- code | git apply'
    assert set(scores(file, f"sh -c '{apply}'").values()) == {1}
    assert set(scores(file, "rm -r tests").values()) == {0}


def test_a_message_is_no_formula_in_a_spreadsheet():
    cli(*DRAFT, "--to", "tasks.csv", "--limit", 1)
    assert ", =Say three," in Path("tasks.csv").read_text()


def test_it_resumes_and_keeps_a_persons_edits():
    log = Path("runs").absolute()
    command = [*DRAFT[:-1], f"echo >> {log}; sh {{tests}}", "--to", "tasks.csv"]
    cli(*command, "--limit", 2)
    runs = len(log.read_text())
    first, _ = read_table(Path("tasks.csv")).rows
    write_csv("tasks.csv", [first | {"input": "In my words"}])
    cli(*command)
    assert [row["input"] for row in read_table(Path("tasks.csv")).rows] == [
        "In my words",
        "Say one",
    ]
    assert len(log.read_text()) == runs + 2


def test_an_optimizer_rewrites_the_message_and_may_not_quote_the_fix(server):
    replies = iter(["Write three = twice(1) + once(1) there.", "The code should say three."])
    server.agent = lambda body: json.dumps({"request": next(replies)})
    model = ("--optimizer", "openai:m", "--base-url", server.url)
    cli(*DRAFT, "--to", "tasks.csv", "--limit", 1, *model)
    assert read_table(Path("tasks.csv")).rows[0]["input"] == "The code should say three."
    assert "That quotes the fix" in prompt_of(server.requests[-1])


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--from-git", "nowhere"], "is not a git repository"),
        (["--check", "no-such-runner {tests}"], "The check does not start"),
        (["--check", "true"], "No commit made a task"),
        (["--to", "tasks.docx"], "ends in .csv"),
        (["--to", "mine.csv"], "was not drafted"),
    ],
)
def test_bad_input_is_refused_and_nothing_lost(more, message):
    write_csv("mine.csv", [{"input": "mine"}])
    assert message in cli(*DRAFT, "--to", "tasks.csv", *more, code=2).stderr
    assert Path("mine.csv").read_text() == "input\nmine\n"
    assert git("repo", "status", "--short") == ""
