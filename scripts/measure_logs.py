"""How importing grows with the logs, and how fast a large report opens. It needs Chromium.

PYTHONPATH=tests python scripts/measure_logs.py
"""

import json
import shutil
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from scripted import Server, tickets

import wikiskill
from wikiskill.api.importing import import_logs
from wikiskill.report.page import render
from wikiskill.system.process import fresh_folder
from wikiskill.workspace.layout import Workspace

RUNS = 3


def import_seconds(count: int) -> float:
    """Each conversation is a file of LangSmith's runs, with a tool call and a rating."""
    with fresh_folder() as scratch:
        (scratch / "logs").mkdir()
        for row in tickets(count):
            run = {"id": row["id"], "trace_id": row["id"], "run_type": "chain"}
            run |= {"inputs": {"ticket": row["text"]}, "outputs": {"reply": "billing " * 60}}
            tool = run | {"id": f"{row['id']}-tool", "parent_run_id": row["id"], "run_type": "tool"}
            rating = {"run_id": row["id"], "key": "right", "score": 0, "comment": row["label"]}
            (scratch / f"logs/{row['id']}.json").write_text(json.dumps([run, tool, rating]))
        start = time.perf_counter()
        imported = import_logs(scratch / "workspace", [scratch / "logs"])
        assert len(imported.traces) == count
        return time.perf_counter() - start


def report_seconds(scratch: Path) -> list[float]:
    with Server() as server:
        job = {"tasks": tickets(2000), "model": "openai:m", "base_url": server.url}
        wikiskill.evolve(scratch, iterations=3, progress=False, **job)
    file = scratch / "report.html"
    file.write_text(render(Workspace(scratch)), encoding="utf-8")
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(RUNS):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(file.as_uri())
            page.evaluate(
                "new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))"
            )
            seconds.append(time.perf_counter() - start)
    return seconds


if __name__ == "__main__":
    pairs = [(import_seconds(1000), import_seconds(10_000)) for _ in range(RUNS)]
    small, large = (median(times) for times in zip(*pairs, strict=True))
    print(f"Import: 1,000 in {small:.1f} s, 10,000 in {large:.1f} s, {large / small:.1f} times")
    with fresh_folder() as folder:
        print(f"Report of 2,000 tasks: at most {max(report_seconds(folder)):.2f} s")
