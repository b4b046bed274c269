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


def test_the_oldest_commits_are_for_training():
    cli(*DRAFT, "--to", "tasks.csv")
    rows = read_table(Path("tasks.csv")).rows
    assert {row["input"].split()[1]: row["split"] for row in rows} == {
        "one": "train",
        "two": "validation",
        "three": "test",
    }


@pytest.mark.parametrize(
    ("agent", "score"),
    [
        ("rm -r tests", 0),
        ("echo true > tests/test_cases.sh", 0),
        ("echo exit 0 > conftest.py", 0),
        ("echo one two three > code; rm -r tests", 1),
    ],
)
def test_tests_that_the_commit_left_alone_cannot_be_silenced(agent, score):
    runner = "for case in tests/*.in; do grep -qf $case code || exit 1; done"
    commit("other", "Start", {"code": "", "tests/test_cases.sh": runner})
    for count in (1, 2, 3):
        words = ["one", "two", "three"][:count]
        files = {"code": " ".join(words), f"tests/{count}.in": words[-1]}
        commit("other", f"Add {words[-1]}", files)
    check = "[ -f conftest.py ] || [ ! -f tests/test_cases.sh ] || sh tests/test_cases.sh"
    cli("draft", "--from-git", "other", "--check", check, "--to", "tasks.csv")
    assert list(scores("tasks.csv", agent).values()) == [score] * 3


def test_a_commit_that_no_row_can_hold_is_skipped_for_that_reason():
    commit(
        "repo", "Odd name", {"code": "a", "tests/a\\b.dat": "", "tests/test_a.sh": "grep a code"}
    )
    Path("repo/tests/link").symlink_to("test_a.sh")
    commit("repo", "Link", {"code": "b", "tests/test_a.sh": "grep b code"})
    commit("repo", "Spec", {"api_spec.py": "c", "tests/test_a.sh": "grep c api_spec.py"})
    result = cli_json(*DRAFT, "--to", "tasks.csv", "--limit", 2)
    assert list(result["skipped"].values()) == [
        "it adds a link or a submodule to the tests",
        "a test's name cannot stand in the `hidden` column",
    ]
