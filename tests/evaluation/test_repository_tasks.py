"""Tasks in a git repository: the checkout, the set-up, the hidden tests and the trace."""

import json
import subprocess
from pathlib import Path

import pytest
from attempts import EVALS, PYTHON, commit, needs_sandbox, scores, traces
from conftest import all_text, cli, git, write, write_csv
from scripted import calling

FIX = "echo 'def double(n): return n * 2' > maths.py"
TEST = "from maths import double\nprint('noise\\n' * 3000)\nassert double(3) == 6, 'not doubled'\n"


@pytest.fixture
def row():
    start = commit("repo", "Start", {"maths.py": "def double(n): return n\n", "t/a.py": ""})
    commit("repo", "The secret fix", {"maths.py": "def double(n): return n + n  # secret\n"})
    git("repo", "tag", "v2")
    write("t/a.py", TEST)
    return {
        "id": "a",
        "input": "Make it double.",
        "repo": "repo",
        "commit": start,
        "setup": "",
        "check": f"PYTHONPATH=. {PYTHON} -S t/a.py",
        "hidden": "t/a.py",
    }


def task_file(row, **last):
    """Three tasks, which is the least that can be split."""
    others = [{"id": "b", "input": "Twice, please."}, {"id": "c", "input": "Mend maths.", **last}]
    return write_csv("tasks.csv", [row, *(row | other for other in others)])


def attempt(row, agent, **settings):
    return traces(task_file(row), agent, only="a", **settings)["a"]


@pytest.mark.parametrize(
    ("agent", "score"),
    [
        (FIX, 1),
        ("true", 0),
        ("rm -r t", 0),
        ("cd t; echo pass > a.py; chmod 444 a.py", 0),
        ("rm -r t; ln -s /dev/null t", 0),
        ('rm -rf "$PWD"', 0),
        (f"{FIX}; rm -rf .git", 1),
    ],
)
def test_only_the_hidden_test_decides(row, agent, score):
    assert attempt(row, agent).score == score


def test_a_checkout_holds_neither_the_fix_nor_the_hidden_test(row):
    search = "git log --all --reflog -p; git cat-file --batch-all-objects --batch; git remote -v"
    seen = attempt(row, f"{search}; git tag; cat t/*; grep -r {Path.cwd()}/rep[o] .git; true")
    assert "Start" in seen.answer
    for telling in ("secret", "v2", "not doubled", str(Path("repo").absolute())):
        assert telling not in seen.answer


def test_the_users_repository_is_not_touched(row):
    write("repo/unsaved.txt", "mine")
    before = all_text("repo")
    attempt(row, f"{FIX}; git -c user.name=t -c user.email=t@localhost commit -qam x; git gc -q")
    assert all_text("repo") == before


def test_the_trace_has_the_diff_and_the_failing_part_of_the_output(row):
    trace = attempt(row, "echo 'def double(n): return 0' > maths.py; echo hi > new.txt")
    shown = trace.render(6000)
    assert "+def double(n): return 0" in shown
    assert "+++ b/new.txt" in shown
    assert "AssertionError: not doubled" in shown
    assert "t/a.py\n" not in trace.steps[-1].text


def test_set_up_runs_once_and_follows_each_checkout(row):
    row["setup"] = f'echo ran >> {Path.cwd()}/log; echo "$PWD" > where'
    agent = 'test "$(cat where)" = "$PWD" && echo moved; rm where'
    for _ in range(2):
        found = traces(task_file(row), agent)
        assert [trace.answer for trace in found.values()] == ["moved"] * 3
    assert Path("log").read_text() == "ran\n"
    assert found["a"].steps[-1].text == "No file was changed."


def test_init_names_checks_that_already_pass(row):
    said = cli("init", "workspace", "--tasks", task_file(row, id="done", commit="v2")).output
    assert "already passes before any work in 1 task: done" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"commit": "nothing"}, "There is no commit 'nothing'"),
        ({"commit": "--output=x"}, "There is no commit"),
        ({"commit": ""}, "has no commit"),
        ({"repo": "t"}, "is not a git repository"),
        ({"repo": "repo/t"}, "Name the repository's root"),
        ({"repo": "https://me:token@example.invalid/r.git"}, "holds a user name or a token"),
        ({"hidden": "missing.py"}, "names the file 'missing.py'"),
    ],
)
def test_a_bad_row_is_refused(row, change, message):
    file = task_file(row | change)
    assert message in cli("init", "workspace", "--tasks", file, code=2).stderr


def test_a_failing_set_up_is_named(row):
    file = task_file(row | {"setup": "echo no compiler; exit 3"})
    said = cli("init", "workspace", "--tasks", file).output
    assert "exited with 3" in said
    assert "no compiler" in said


def test_a_command_is_not_led_into_the_users_repository(row, monkeypatch):
    file = Path(task_file(row)).absolute()
    commit("repo", "Add an agent", {"agent.sh": FIX})
    monkeypatch.chdir("repo")
    said = cli("init", "../w", "--tasks", file, "--agent", "sh agent.sh maths.py", code=2).stderr
    assert '"$PWD"/maths.py' in said
    assert scores(file, 'sh agent.sh "$PWD"/maths.py', "../w", only="a") == {"a": 1}


def test_a_url_is_cloned(row):
    assert attempt(row | {"repo": Path("repo").absolute().as_uri()}, FIX).score == 1


def test_a_python_agent_works_in_the_checkout(row):
    def agent(task, skills, folder):
        subprocess.run(FIX, shell=True, cwd=folder, check=True)
        return "Done."

    assert attempt(row, agent).score == 1


@needs_sandbox
def test_the_tool_agent_works_in_the_checkout(row, server):
    server.agent = lambda body: (
        calling("shell", command=FIX) if len(body["messages"]) == 2 else "Done."
    )
    assert attempt(row, None, model="openai:m", base_url=server.url).score == 1


@pytest.fixture
def swe_rows(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(PYTHON).parent), prepend=":")
    subprocess.run(["sh", EVALS / "swe-bench/make-repo.sh", "pantry"], check=True)
    lines = (EVALS / "swe-bench/rows.jsonl").read_text().splitlines()[:3]
    write("rows.jsonl", "\n".join(lines))
    return [json.loads(line) for line in lines]


def test_a_swe_bench_row_passes_with_its_patch_alone(swe_rows):
    first, second, third = swe_rows
    patch = write("fix.patch", first["patch"]).absolute()
    found = scores("rows.jsonl", f"git apply {patch}; rm -r tests")
    assert found == {first["instance_id"]: 1, second["instance_id"]: 0, third["instance_id"]: 0}


def test_a_swe_bench_row_fails_if_another_test_breaks(swe_rows):
    patch = write("fix.patch", swe_rows[0]["patch"]).absolute()
    agent = f"git apply {patch}; echo 'words = None' >> pantry.py"
    (trace,) = traces("rows.jsonl", agent, only=swe_rows[0]["instance_id"]).values()
    assert trace.score == 0
    assert "These did not: tests/test_pantry.py::test_words" in trace.feedback


def test_a_swe_bench_test_may_have_a_dash_in_its_name_and_cannot_be_stubbed(swe_rows):
    test = "import pytest, m\n@pytest.mark.parametrize('n', ['1 - 1'])\ndef test_x(n): assert m.x\n"
    start = commit("dash", "Start", {"m.py": "x = 0", "test_m.py": test})
    row = {"repo": "dash", "base_commit": start, "FAIL_TO_PASS": ["test_m.py::test_x[1 - 1]"]}
    texts = {"a": "Set x.", "b": "Make it one.", "c": "Mend m."}
    rows = [row | {"instance_id": key, "problem_statement": text} for key, text in texts.items()]
    file = write("dash.json", json.dumps(rows))
    assert scores(file, "echo x = 1 > m.py", only="a") == {"a": 1}
    assert scores(file, "sed -i s/m.x/1/ test_m.py", only="a") == {"a": 0}
