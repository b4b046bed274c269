import contextlib
import json
import sqlite3

import pytest
from conftest import write

import wikiskill
from wikiskill.workspace.layout import Workspace

SUMS = [{"input": f"{n} + {n}", "answer": str(2 * n)} for n in range(10)]


def test_a_small_model_is_not_asked_for_tags_unless_the_user_has_a_prompt(evolve, server):
    server.agent = lambda body: "0"

    def system_prompt(**settings):
        evolve(tasks=SUMS, iterations=0, **settings)
        return server.requests[-1]["messages"][0]["content"]

    assert "<answer>" in system_prompt()
    assert system_prompt(model={"small": True}).endswith("Reply with the answer alone.")
    write("workspace/prompts/agent/single.j2", "Mine.")
    assert system_prompt(model={"small": True}) == "Mine."


def test_the_embedded_models_lead_in_is_no_part_of_its_answer():
    pytest.importorskip("xllamacpp")
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    wikiskill.evolve(benchmark="demo", model=model, limit=2, iterations=0)
    journal = Workspace.open(None).private / "journal.sqlite"
    with contextlib.closing(sqlite3.connect(journal)) as database:
        saved = [json.loads(value) for [value] in database.execute("SELECT value FROM entries")]
    answers = [entry["answer"] for entry in saved if "answer" in entry]
    assert len(answers) == 4
    assert set(answers) <= {"treasury", "workshop", "identity", "streets"}
