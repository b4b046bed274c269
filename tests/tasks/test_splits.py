from pathlib import Path

from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st
from scripted import tickets

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.tasks.reader import TaskSource, read_tasks
from wikiskill.tasks.splits import split_tasks


def test_a_split_column_is_obeyed_and_a_missing_split_comes_from_train():
    rows = [row | {"Split": "Test" if n < 10 else "train"} for n, row in enumerate(tickets())]
    splits = split_tasks(read_tasks(Path(write_csv("a.csv", rows)), Settings()), 0, {})
    assert {task.id for task in splits["test"]} == {row["id"] for row in rows[:10]}
    assert {split: len(tasks) for split, tasks in splits.items()} == {
        "train": 17,
        "validation": 13,
        "test": 10,
    }
    assert split_tasks(read_tasks(Path("a.csv"), Settings()), 0, splits) == splits


@given(
    st.lists(st.integers(0, 30), min_size=3, unique=True),
    st.lists(st.integers(0, 30)),
    st.integers(),
)
def test_duplicates_stay_together_and_old_tasks_stay_put(first, later, seed):
    def source(texts):
        return TaskSource(
            [Task(id=str(n), input=f"t{x}", answer=str(x % 3)) for n, x in enumerate(texts)]
        )

    before = split_tasks(source(first), seed, {})
    after = split_tasks(source(first + later), seed + 1, before)
    texts = [{task.input for task in tasks} for tasks in after.values()]
    assert sum(map(len, texts)) == len({*first, *later})
    assert all(task in after[split] for split in before for task in before[split])
