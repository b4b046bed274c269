from collections import Counter
from pathlib import Path

import pytest
from conftest import data, write, write_csv

from wikiskill.api.preparation import prepare
from wikiskill.core.settings import Settings
from wikiskill.suites.banking77 import balanced
from wikiskill.suites.itn import itn
from wikiskill.workspace.layout import Workspace


def prepared(name, seed=0):
    options = {"benchmark": name, "data": data(name), "seed": seed}
    return prepare(Workspace(Path("workspace").resolve()), options)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("itn", [40, 30, 100]), ("geoquery", [60, 40, 100]), ("banking77", [1000, 300, 500])],
)
def test_the_seed_draws_distinct_tasks_and_sizes_are_exact(name, sizes):
    plans = [prepared(name, seed) for seed in (0, 1, 0)]
    for plan in plans:
        assert [len(tasks) for tasks in plan.splits.values()] == sizes
        assert len({task.input.lower() for task in plan.tasks}) == sum(sizes)
    assert plans[0].tasks == plans[2].tasks
    assert {task.id for task in plans[0].tasks} != {task.id for task in plans[1].tasks}


def test_every_split_of_banking77_is_balanced():
    for tasks in prepared("banking77").splits.values():
        counts = Counter(task.answer for task in tasks).values()
        assert len(counts) == 77
        assert max(counts) - min(counts) == 1


def test_only_the_dictation_agent_is_held_to_short_replies():
    settings = prepared("itn").settings
    assert settings.role("model").max_tokens == 48
    assert settings.role("optimizer").max_tokens is None


def test_dictation_leaves_out_repeated_and_empty_inputs():
    write("data/test_cases_time.txt", "noon~12:00\n~\n\nnoon~12:00\n")
    write("data/test_cases_money.txt", "ten euros ~€10\nnoon~noon\n")
    source = itn(Path("data"), Settings(), ["time", "money"], {"train": 2})
    assert {(task.input, task.answer, task.category) for task in source.tasks} == {
        ("noon", "12:00", "time"),
        ("ten euros", "€10", "money"),
    }
    with pytest.raises(ValueError, match="3 distinct tasks are needed, and it has 2"):
        itn(Path("data"), Settings(), ["time", "money"], {"train": 3})


def test_dictation_names_a_malformed_line():
    write("data/test_cases_time.txt", "noon~12:00\nmidnight\n")
    with pytest.raises(ValueError, match=r"line 2 of test_cases_time\.txt"):
        itn(Path("data"), Settings(), ["time"], {"train": 1})


def test_a_training_message_is_never_drawn_for_the_test():
    train = [{"text": f"{intent} {n}", "category": intent} for intent in "ab" for n in range(3)]
    write_csv("train.csv", train)
    write_csv("test.csv", [*train, {"text": "new", "category": "a"}])
    source = balanced(Path(), Settings(), {"train": 4, "validation": 2, "test": 1})
    drawn = Counter((source.splits[task.id], task.answer) for task in source.tasks)
    assert drawn["train", "a"] == drawn["train", "b"] == 2
    assert [task.input for task in source.tasks if source.splits[task.id] == "test"] == ["new"]
