"""What stays flat as things grow. `steps` and `iterations` are simulated; `retrieval` is real.

PYTHONPATH=tests python scripts/measure_growth.py steps | iterations | retrieval BANKING77_DIR
"""

import json
import resource
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from scripted import Server, create, iteration_of, prompt_of, tickets

import wikiskill
from wikiskill.agents.retrieval import Retriever
from wikiskill.api.standalone import lone_model
from wikiskill.core.progress import Progress
from wikiskill.core.prompts import Prompts, bundled
from wikiskill.core.task import Task
from wikiskill.research.policy import ScriptedWorker
from wikiskill.skills.skill import Skill, Skills, read_skills
from wikiskill.skills.state_schema import schema_of
from wikiskill.state.contexts import StateOnly
from wikiskill.state.history import History
from wikiskill.state.runtime import Runtime
from wikiskill.state.store import StateStore
from wikiskill.suites.worlds.warehouse import Warehouse
from wikiskill.system.process import fresh_folder
from wikiskill.tasks.table import read_table
from wikiskill.util.concurrency import block


def steps():
    """Time is process CPU. It covers the model wrapper, the policy and the world as well."""
    saving = sizes = 0
    mark = time.process_time()

    class TimedHistory(History):
        def append(self, event):
            nonlocal saving
            began = time.process_time()
            super().append(event)
            saving += time.process_time() - began

    def report(step, size):
        nonlocal saving, sizes, mark
        sizes += size
        if step % 1000 == 999:
            spent, memory = (
                time.process_time() - mark,
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            )
            print(
                f"to step {step + 1}: {sizes / 1000:.0f} characters, {spent - saving:.2f} ms, "
                f"save {saving:.2f} ms, {memory:.1f} MB"
            )
            saving, sizes, mark = 0, 0, time.process_time()

    world = Warehouse(Task(id="", input="", data={"steps": 10_000, "stock": 29, "seed": 42}))
    skills, context = (
        read_skills(bundled("benchmarks") / "skills/warehouse"),
        StateOnly(lone_model(ScriptedWorker()), Prompts()),
    )
    with fresh_folder() as folder:
        history = TimedHistory(folder / "history.jsonl")
        block(
            Runtime(
                world,
                context,
                StateStore(schema_of(skills)),
                history,
                skills.prompt,
                on_prompt=report,
            ).run(10_000)
        )
    print("score", block(world.grade("")).score)


def iterations():
    """Each iteration adds a 1,200-character pattern and a rejected proposal."""
    ends = []

    class Clock(Progress):
        def iteration(self, iteration):
            ends.append(time.monotonic())

    def curator(body):
        page = {
            "name": f"p{len(ends)}",
            "content": " ".join(f"cause{len(ends)}x{n}" for n in range(100)),
        }
        return json.dumps(
            {"create_patterns": [page], "update_index": "", "append_log": "A note. " * 30}
        )

    with Server() as server, fresh_folder() as folder:
        server.curator = curator
        server.proposer = lambda body: create(f"Idea {iteration_of(body)}. " + "Some advice. " * 40)
        wikiskill.evolve(
            folder,
            tasks=tickets(),
            model={"spec": "openai:m", "context": 32_000},
            base_url=server.url,
            iterations=200,
            progress=Clock(),
        )
        for role in ("curator", "proposer"):
            sizes = [len(prompt_of(body)) for body in server.seen(role)]
            print(
                f"{role}: {sizes[19]} characters at 20, {sizes[-1]} at 200, at most "
                f"{max(sizes)}; budget 72000"
            )
    spans = [later - earlier for earlier, later in pairwise(ends)]
    for average in (fmean, median):
        print(
            f"{average.__name__} seconds an iteration: {average(spans[9:29]):.3f} around 20, "
            f"{average(spans[-20:]):.3f} in the last 20"
        )


def retrieval(folder):
    train, test = (read_table(Path(folder, f"{name}.csv")).rows for name in ("train", "test"))
    messages = defaultdict(list)
    for row in train:
        messages[row["category"]].append(row["text"])
    skills = [Skill(intent, intent, "\n".join(texts)) for intent, texts in messages.items()]
    retriever = Retriever(Skills(skills), 10**9)
    print(
        "top five: "
        f"{fmean(r['category'] in retriever.choose(r['text']).names for r in test):.3f} of "
        f"{len(test)}"
    )
    copies = (Skill(f"{skills[n % 77].name}-{n}", "", skills[n % 77].body) for n in range(1000))
    retriever, began = Retriever(Skills(copies), 10**9), time.process_time()
    for row in test:
        retriever.choose(row["text"])
    print(f"1,000 skills: {(time.process_time() - began) / len(test) * 1000:.2f} ms a task")


if __name__ == "__main__":
    {"steps": steps, "iterations": iterations, "retrieval": retrieval}[sys.argv[1]](*sys.argv[2:])
