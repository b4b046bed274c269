import csv
import io
import json

import pytest

from wikiskill.core.task import Task
from wikiskill.skills.leaks import held_out_warnings
from wikiskill.skills.skill import Skill, Skills

TASKS = [
    Task(id="1", input='She said "où est\nma carte?" 🙂', answer="lost_card"),
    Task(id="2", input=r"Simplify \frac{4}{2}, then stop", answer="2"),
    Task(id="3", input="我的包裹在哪里", answer="物流"),
    Task(id="4", input="subject: No sound\nbody: The speaker is dead", answer="repairs"),
]
ROWS = [*([t.input, t.answer] for t in TASKS[:3]), ["No sound", "The speaker is dead", "repairs"]]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def warnings(data, tasks=TASKS):
    return held_out_warnings(Skills([Skill("s", "d", "Body", files={"f": data})]), tasks)


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(ROWS).encode(),
        json.dumps(json.dumps(ROWS)).encode(),
        as_csv(ROWS).encode(),
        as_csv(ROWS).encode("utf-16"),
        "\n".join(" -> ".join(reversed(row)) for row in ROWS)
        .upper()
        .replace("FRAC", "frac")
        .encode(),
    ],
)
def test_tasks_are_found_however_they_are_escaped(data):
    (warning,) = warnings(data)
    assert warning.startswith("s/f holds 4 held-out tasks with the answers")
    assert "speaker" not in warning


def test_labels_alone_and_inputs_alone_are_no_leak():
    assert warnings(", ".join(task.answer for task in TASKS).encode()) == []
    assert warnings("\n".join(task.input for task in TASKS).encode()) == []


def test_tasks_that_share_a_template_are_told_apart():
    tasks = [Task(id=str(n), input=f"Please route ticket {n} now", answer="a") for n in range(4000)]
    data = as_csv([task.input, task.answer] for task in tasks[:2100]).encode()
    assert "holds 100 held-out tasks" in warnings(data, tasks[2000:])[0]
    assert warnings(data, tasks[2100:]) == []


def test_one_word_inputs_need_a_table():
    capitals = {"France": "Paris", "Peru": "Lima", "Chad": "N'Djamena"}
    tasks = [Task(id=land, input=land, answer=city) for land, city in capitals.items()]
    assert warnings(b"For France, say Paris.", tasks) == []
    assert "holds 3 held-out" in warnings(json.dumps(capitals).encode(), tasks)[0]
