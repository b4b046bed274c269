"""Everything that a row holds reaches the agent, and every row is kept."""

import json
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from conftest import cli, write, write_csv
from scripted import tickets

from wikiskill.api.learning import init
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.tasks.reader import TaskSource, read_tasks
from wikiskill.tasks.splits import labels_of
from wikiskill.workspace.layout import Workspace


def read(path, **options):
    return read_tasks(Path(path), Settings(), **options)


def prepared(**options):
    """The notes of preparing the workspace, and the splits that it then holds."""
    notes = init("w", **options)
    return SimpleNamespace(notes=notes, splits=Workspace(Path("w").resolve()).splits())


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.25, "0%", "25%"),
        (0.075, "0.0%", "7.5%"),
        (25, '0"%"', "25%"),
        (123, "00000", "00123"),
        (1.1, "0.00", "1.10"),
        (2.675, "0.00", "2.68"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (1234567.5, "#,##0.00\\ [$€-407]", "1,234,567.50 €"),
        (-5, "0.00_);(0.00)", "(5.00)"),
        (-5, "0;[Red]0", "-5"),
        (0, "#,###", "0"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (1500000, '0.0,,"M"', "1.5M"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.00E+00", "12345"),
        (7, "@", "7"),
    ],
)
def test_a_number_arrives_as_its_cell_shows_it(value, code, shown):
    book = openpyxl.Workbook()
    book.active.append(["input", "answer"])
    book.active.append([value, value])
    book.save("bare.xlsx")
    for cell in book.active[2]:
        cell.number_format = code
    book.save("a.xlsx")
    [task] = read("a.xlsx").tasks
    assert (task.id, task.input, task.answer) == (read("bare.xlsx").tasks[0].id, shown, shown)


@pytest.mark.parametrize(("count", "rows", "found"), [(101, 3, 101), (1000, 3, 1000), (200, 2, 0)])
def test_many_labels_stay_labels(count, rows, found):
    tasks = [Task(id=str(n), input="", answer=f"l{n % count}") for n in range(count * rows)]
    assert len(labels_of(tasks)) == found


@pytest.mark.parametrize(
    "row",
    [
        {"instruction": "Pick", "context": "Text", "choices": '["x", "y"]', "input": "Which?"},
        {"passage": "Text", "question": "Which?", "A": "x", "B": "y", "C": "z"},
        {"question": "Which?", "Option 1": "x", "Option 2": "y"},
    ],
)
def test_context_columns_reach_the_agent_and_the_rest_are_named(row):
    source = read(write_csv("a.csv", [row | {"answer": "x", "explanation": "It is x"}]))
    assert source.tasks[0].input == "\n".join(f"{name}: {cell}" for name, cell in row.items())
    assert "Unused columns: explanation." in source.notes[-1]


def test_an_instruction_is_a_task_but_a_passage_is_not():
    empty = {"instruction": "", "passage": "", "input": "", "answer": "a"}
    rows = [empty | {"instruction": "Greet"}, empty | {"passage": "Text"}]
    assert [task.input for task in read(write_csv("a.csv", rows)).tasks] == ["instruction: Greet"]


def test_a_task_keeps_its_id_when_columns_move():
    one = write_csv("a.csv", [{"context": "Text", "input": "Which?", "answer": "x"}])
    other = write_csv("b.csv", [{"Input": "Which?", "Passage": "Text", "answer": "x"}])
    assert read(one).tasks[0].id == read(other).tasks[0].id


def test_choices_as_a_list():
    row = {"question": "Which?", "options": ["é", "y"], "answer": "y"}
    [task] = read(write("a.jsonl", json.dumps(row))).tasks
    assert task.input.startswith("question: Which?\noptions: ")
    assert json.loads(task.input.partition("options: ")[2]) == ["é", "y"]


def test_frozen_tasks_keep_the_columns_they_were_made_of():
    rows = [{"input": row["text"], "answer": row["label"]} for row in tickets()]
    before = prepared(tasks=write_csv("a.csv", rows))
    write_csv("a.csv", [row | {"context": "More"} for row in rows])
    after = prepared()
    assert after.splits == before.splits
    assert "made without context" in after.notes[0]


@pytest.mark.parametrize("limit", [3, 10])
def test_a_limit_keeps_the_same_tasks(limit):
    path = write_csv("a.csv", tickets(30))
    first = prepared(tasks=path, limit=limit).splits
    assert prepared(tasks=path, limit=limit).splits == first
    write_csv("a.csv", tickets(60))
    grown = prepared(tasks=path, limit=limit).splits
    assert all(task in grown[split] for split in first for task in first[split])


def test_files_of_one_name_are_both_given():
    for name in "ab":
        Path(name).mkdir()
        Path(name, "data.csv").write_text(name)
    row = {"input": "Join", "answer": "1", "files": "a/data.csv;b/data.csv"}
    source = read(write_csv("t.csv", [row, row | {"files": "a/data.csv"}]))
    assert [{n: source.content(s) for n, s in task.files.items()} for task in source.tasks] == [
        {"a/data.csv": b"a", "b/data.csv": b"b"},
        {"data.csv": b"a"},
    ]


@pytest.mark.parametrize("ids", [["x"] * 10, ["7", "7", "7~2"], ["7~2", "7", "7"]])
def test_repeated_ids_are_numbered(ids):
    tasks = [Task(id=name, input=f"Task {n}", answer="a") for n, name in enumerate(ids)]
    splits = prepared(tasks=tasks).splits
    assert len({task.id for split in splits.values() for task in split}) == len(ids)
    source = TaskSource()
    for task in tasks:
        source.add(task, "test")
    assert len(source.splits) == len(ids)


def test_a_missing_file_is_named_and_the_frozen_tasks_stand():
    cli("init", "w", "--tasks", write_csv("t.csv", tickets()))
    Path("t.csv").rename("u.csv")
    plan = prepared()
    assert "t.csv is missing" in plan.notes[0]
    assert sum(map(len, plan.splits.values())) == 40
