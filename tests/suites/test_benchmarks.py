import importlib.util
import json
import shutil
from pathlib import Path

import check_environments as checks
import openpyxl
import pytest
from conftest import DATA, ROOT, cli, data, write, write_csv
from scripted import calling, prompt_of

import wikiskill
from wikiskill.core.settings import Settings
from wikiskill.suites.benchmark import Benchmark
from wikiskill.workspace.layout import Workspace


@pytest.mark.parametrize("path", sorted(ROOT.glob("benchmarks/*.yaml")), ids=lambda path: path.stem)
def test_every_benchmark_has_valid_settings(path):
    assert Settings().updated(Benchmark.named(path.stem).settings).instruction


@pytest.mark.parametrize("name", checks.QUESTION_SETS)
def test_gold_answers_score_one_and_others_do_not(name):
    if name == "math500":
        pytest.importorskip("math_verify")
    data(checks.FOLDERS.get(name, name))
    found = checks.gold_answers(DATA, name, limit=25)
    assert found["tasks"] > 0
    assert found["gold passes"] == found["tasks"]
    assert found["another task's answer passes"] < found["tasks"] / 2


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_gold_actions_replay_and_a_wrong_write_scores_zero(domain):
    data("tau2")
    found = checks.tau(DATA, domain, limit=3)
    assert found["gold scores 1"] == 9
    assert found["wrong write scores 0"] == 9


@pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("bwrap")),
    reason="needs LibreOffice and bubblewrap",
)
class TestSpreadsheets:
    def test_golden_workbooks_pass_and_inputs_fail(self):
        data("spreadsheetbench")
        found = checks.spreadsheets(DATA, limit=1)
        assert found["tasks"] == 3
        assert found["golden fails"] == []
        assert found["input passes"] == []

    @pytest.mark.parametrize(("formula", "score"), [("=A1*2", 1), ("=A1*3", 0)])
    def test_a_formula_is_recalculated(self, server, formula, score):
        for n in range(3):
            (folder := Path(f"data/s/{n}")).mkdir(parents=True)
            for name, row in (("1_init", [n + 1]), ("1_golden", [n + 1, 2 * n + 2])):
                book = openpyxl.Workbook()
                book.active.append(row)
                book.save(folder / f"{name}.xlsx")
        common = {"instruction": "Double it.", "answer_position": "B1", "instruction_type": "cell"}
        write(
            "data/dataset.json",
            json.dumps([common | {"id": n, "spreadsheet_path": f"s/{n}"} for n in range(3)]),
        )
        code = (
            "import openpyxl; b = openpyxl.load_workbook('input.xlsx'); b.active['B1'] = "
            f"'{formula}'; b.save('output.xlsx')"
        )
        server.agent = lambda b: (
            "Done." if b["messages"][2:] else calling("shell", command=f'python -c "{code}"')
        )
        cli("init", "--benchmark", "spreadsheetbench", "--data", "data")
        assert wikiskill.evaluate(model="openai:m", base_url=server.url).score == score


@pytest.mark.skipif(
    not importlib.util.find_spec("alfworld"), reason="the alfworld extra is not installed"
)
def test_the_planner_wins_through_the_agent_loop():
    data("alfworld")
    assert checks.household(DATA, games=2) == {"games": 2, "planned": 2, "won": 2}


def test_documents_never_span_splits():
    cli("init", "--benchmark", "leval", "--data", data("leval"))
    documents = [
        {t.files["document.txt"] for t in tasks} for tasks in Workspace.open(None).splits().values()
    ]
    assert sum(map(len, documents)) == len(set().union(*documents)) == 40


def test_livemath_is_shuffled_and_hides_what_gives_it_away():
    def item(n):
        wrong = [{"label": label, "text": f"wrong {label}"} for label in "BCDE"]
        right = {"label": "A", "text": "a stronger result can be proven" if n % 2 else "right"}
        return {
            "no": n,
            "month": "m",
            "theorem": "LEAK",
            "mcq": {"question": f"Q{n}", "correct_choice": right, "choices": wrong},
        }

    write("data/m.json", json.dumps([item(n) for n in range(30)]))
    tasks = Benchmark.named("livemath").load(Settings(), Path("data")).tasks
    assert {task.answer for task in tasks} == set("ABCDE")
    assert not any(f"{task.answer}. wrong" in task.input or "LEAK" in str(task) for task in tasks)
    assert len(tasks) == 30
    with_stock = [task.id for task in tasks if task.category == "with the stock option"]
    assert with_stock == [f"m-{n}" for n in range(1, 30, 2)]
    assert "hf download" in cli("init", "--benchmark", "livemath", code=2).stderr


def test_officeqa_is_searched_and_read_by_page(server):
    rows = [
        {
            "uid": f"U{n}",
            "question": "Total?",
            "answer": "2,602",
            "source_files": f"b{n}.txt\nb{n // 2 * 2}.txt",
        }
        for n in range(6)
    ]
    for n in range(6):
        write(f"data/b{n}.txt", f"{n} filler\n" * 2000 + "The total was 2602.0 dollars")
    write_csv("data/officeqa.csv", rows)

    def agent(body):
        last = body["messages"][-1]["content"]
        if " at " in last:
            path, _, rest = last.partition(" at ")
            return calling("read", path=path, offset=int(rest.partition(":")[0]))
        return last if "dollars" in last else calling("search", pattern="total")

    server.agent = agent
    result = wikiskill.evolve(
        benchmark="officeqa", data="data", model="openai:m", base_url=server.url, iterations=0
    )
    assert result.test.n == 2
    assert result.test.final == 1


def test_sealqa_searches_searxng_and_is_judged(server):
    write(
        "data/s.jsonl",
        "\n".join(
            json.dumps({"Question": f"Q{n}", "answer": "x", "urls": "LEAK"}) for n in range(3)
        ),
    )
    server.fault = lambda body: (
        "q" in body and {"results": [{"title": "T", "url": "u", "content": "FOUND"}]}
    )

    def agent(body):
        if "Rubric" in prompt_of(body):
            return json.dumps({"feedback": "", "score": int("FOUND" in prompt_of(body))})
        return (
            body["messages"][-1]["content"]
            if body["messages"][2:]
            else calling("search", query="x")
        )

    server.agent = agent
    job = {
        "benchmark": "sealqa",
        "data": "data",
        "model": "openai:m",
        "base_url": server.url,
        "iterations": 0,
    }
    with pytest.raises(wikiskill.InputError, match="search_url"):
        wikiskill.evolve(**job)
    assert wikiskill.evolve(**job, search_url=server.url).test.final == 1
    assert "LEAK" not in str(server.requests)


def test_without_data_a_benchmark_downloads_once(server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    server.fault = lambda body: [{"input": f"Q{n}", "answer": "a"} for n in range(5)]
    write(
        "b.yaml",
        "about: x\nloader: wikiskill.suites.tables:task_file\noptions: "
        f"{{file: t.json}}\ndownload: {{t.json: '{server.url}'}}",
    )
    for name in "ab":
        cli("init", name, "--benchmark", "b.yaml")
    assert len(server.requests) == 1
