import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import check_environments as checks
import pytest
from conftest import DATA, cli, data, git, write

import wikiskill
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.benchmark import Benchmark
from wikiskill.suites.geoquery.grader import FILE_NAME, same_rows
from wikiskill.system import database
from wikiskill.system.context import Context

FILE = Path("data", FILE_NAME)
RIGHT = "SELECT name, size FROM town"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def query(text, sql):
    return {
        "sql": [sql],
        "variables": [{"name": "name0", "example": "ely"}, {"name": "name01", "example": "rye"}],
        "sentences": [{"text": text, "variables": {"name0": "ayr"}}],
    }


@pytest.fixture
def towns():
    sql = "SELECT size + {} FROM town AS gold_alias WHERE name IN ('name0', 'name01')"
    queries = [query(f"size of name0 plus {n}", sql.format(n)) for n in range(200)]
    queries += [query("fails", "SELECT nothing"), query("empty", "SELECT 1 WHERE 0")] * 20
    write("data/geography.json", json.dumps(queries))
    with closing(sqlite3.connect(FILE)) as connection:
        connection.executescript(
            "CREATE TABLE town(name, size); INSERT INTO town VALUES ('ayr', 1), ('rye', 0.3)"
        )


def graded(reply):
    task = Task(id="t", input="", data={"rows": [["ayr", 1], ["rye", 0.3]]})
    return same_rows(task, reply, Context(task, lambda: FILE.parent))


def load(name):
    return Benchmark.named(name).load(Settings(), Path("data"))


@pytest.mark.parametrize(
    "reply",
    [
        f"{RIGHT} ORDER BY name DESC;",
        f"Here: <answer>{RIGHT}</answer>",
        f"Not\n```\nSELECT 1\n```\nbut\n```sql\n{RIGHT}\n```\nDone.",
        f"<answer>\n```sql\n{RIGHT}\n```\n</answer>",
        f"```sql {RIGHT}```",
        "SELECT 'rye', 0.1 + 0.2 UNION SELECT 'ayr', 1.0",
    ],
)
def test_the_same_rows_pass(towns, reply):
    assert graded(reply).score == 1


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        ("SELECT size, name FROM town", "Got 2 rows: [0.3, 'rye'], [1, 'ayr']"),
        ("SELECT upper(name), size FROM town", "['AYR', 1]"),
        (f"{RIGHT} UNION ALL {RIGHT}", "how often"),
        (f"{RIGHT} LIMIT 1", "Missing 1 row: ['rye', 0.3]"),
        ("", "Got no rows"),
        ("SELECT age FROM town", "no such column: age"),
        (f"{RIGHT}; {RIGHT}", "one statement"),
        ("DELETE FROM town", "not authorized"),
        ("ATTACH 'other.db' AS other", "not authorized"),
        ("VACUUM INTO 'other.db'", "authoriz"),
        (ENDLESS.format("i"), "more than 10,000 rows"),
    ],
)
def test_anything_else_fails_and_is_told_why(towns, reply, feedback):
    before = FILE.read_bytes()
    grade = graded(reply)
    assert grade.score == 0
    assert feedback in grade.feedback
    assert FILE.read_bytes() == before
    assert not Path("other.db").exists()


def test_an_endless_query_is_stopped(towns, monkeypatch):
    monkeypatch.setattr(database, "MAX_SECONDS", 0)
    assert "ran for more than" in graded(ENDLESS.format("count(*)")).feedback


def test_a_damaged_database_is_an_error_and_not_a_zero(towns):
    FILE.write_text("not a database")
    with pytest.raises(sqlite3.DatabaseError):
        graded(RIGHT)
    with pytest.raises(InputError, match="cannot read geography"):
        load("geoquery")


def test_both_variants_hold_the_same_usable_tasks(towns):
    shown, hidden = load("geoquery"), load("geoquery-rows")
    assert {task.input for task in shown.tasks} == {f"size of ayr plus {n}" for n in range(200)}
    assert all(task.answer.endswith("('ayr', 'rye')") for task in shown.tasks)
    assert hidden.tasks == [task.model_copy(update={"answer": ""}) for task in shown.tasks]
    assert hidden.splits == shown.splits


@pytest.mark.parametrize("name", ["geoquery", "geoquery-rows"])
def test_a_clone_grades_without_the_data_folder(towns, server, name):
    cli("init", "--benchmark", name, "--data", "data", "--limit", 2, "-w", "first")
    git(".", "clone", "first", "clone")
    shutil.rmtree("data")
    shutil.rmtree("first")
    server.agent = lambda body: (
        f"SELECT size + {body['messages'][-1]['content'].split()[-1]} FROM town"
    )
    assert wikiskill.evaluate(workspace="clone", model="openai:m", base_url=server.url).score == 1
    files = [path for path in Path("clone").rglob("*") if path.is_file()]
    assert any(b"gold_alias" in path.read_bytes() for path in files) == (name == "geoquery")


def test_every_published_gold_query_passes():
    data("geoquery")
    found = checks.gold_queries(DATA)
    assert found["gold passes"] == found["tasks"] == 200
    assert found["another task's answer passes"] < 20


@pytest.mark.parametrize("name", ["geoquery", "geoquery-rows"])
def test_the_instruction_lists_the_published_schema(name):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(next(data("geoquery").glob("*.sqlite")).read_bytes())
        tables = connection.execute(
            "SELECT t.name || '(' || group_concat(c.name, ', ') || ')' "
            "FROM sqlite_master t, pragma_table_info(t.name) c GROUP BY t.name"
        ).fetchall()
    lines = Benchmark.named(name).settings["instruction"].splitlines()
    assert lines[1:] == [table for (table,) in tables]


def test_learning_from_rows_never_shows_a_model_the_gold_sql(towns, server):
    server.agent = lambda body: "SELECT 'wrong'"
    job = ["--benchmark", "geoquery-rows", "--data", "data", "--limit", 3, "--iterations", 1]
    cli("evolve", *job, "--model", "openai:m", "--base-url", server.url)
    sent = str(server.requests)
    assert "Expected 2 rows" in sent
    assert "gold_alias" not in sent
