"""Check each benchmark's environment and grader against its publisher's own truth.

python scripts/check_environments.py DATA [questions] [geoquery] [tau] [spreadsheets] [alfworld]
"""

import json
import multiprocessing
import shutil
import sys
from collections import Counter
from pathlib import Path

import openpyxl
from langchain_core.language_models import FakeListChatModel

from wikiskill.agents.tools import ToolAgent
from wikiskill.api.preparation import prepare
from wikiskill.api.standalone import lone_model
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import Call
from wikiskill.environments import EnvironmentContext
from wikiskill.graders.registry import TEXT_GRADERS
from wikiskill.skills.skill import Skills, write_files
from wikiskill.suites.alfworld.environment import Alfworld
from wikiskill.suites.alfworld.worker import start
from wikiskill.suites.geoquery.grader import same_rows
from wikiskill.suites.spreadsheetbench.environment import Spreadsheet
from wikiskill.suites.tau.environment import CustomerService
from wikiskill.system.context import Context, attempt_folder, new_attempt
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block, each
from wikiskill.workspace.layout import Workspace

QUESTION_SETS = [
    "gsm8k",
    "math500",
    "bbh",
    "hotpotqa",
    "leval",
    "leval-quality",
    "banking77-six",
    "banking77",
    "itn",
]
PLANNER_SECONDS = 20
FOLDERS = {
    "leval-quality": "leval",
    "banking77-six": "banking77",
    "tau-retail": "tau2",
    "tau-airline": "tau2",
}


def loaded(root, data, name, limit):
    plan = prepare(
        Workspace(root), {"benchmark": name, "data": data / FOLDERS.get(name, name), "limit": limit}
    )
    write_files(
        root, {path: plan.source.content(path) for task in plan.tasks for path in task.stored}
    )
    return plan


def gold_answers(data, name, limit=None):
    with fresh_folder() as root:
        plan = loaded(root, data, name, limit)
        grader, tasks = TEXT_GRADERS[plan.settings.grader](plan.settings, plan.labels), plan.tasks

    async def passes(shift):
        answers = (tasks[(n + shift) % len(tasks)].answer for n in range(len(tasks)))
        grades = [
            await grader.grade(t, f"<answer>{a}</answer>")
            for t, a in zip(tasks, answers, strict=True)
        ]
        return sum(grade.score == 1 for grade in grades)

    return {
        "tasks": len(tasks),
        "gold passes": block(passes(0)),
        "another task's answer passes": block(passes(1)),
    }


def gold_queries(data, limit=None):
    def passes(task, sql):
        with new_attempt(task.files, root) as make_folder:
            return same_rows(task, f"<answer>{sql}</answer>", Context(task, make_folder)).score == 1

    with fresh_folder() as root:
        tasks = loaded(root, data, "geoquery", limit).tasks
        return {
            "tasks": len(tasks),
            "gold passes": sum(passes(task, task.answer) for task in tasks),
            "another task's answer passes": sum(
                passes(task, tasks[n - 1].answer) for n, task in enumerate(tasks)
            ),
        }


def tau(data, domain, limit=None):
    """The judged assertions are left out: they are about a conversation, and there is none."""
    found = Counter()
    refusals = []

    async def replay(task, context):
        desk = CustomerService(
            task.model_copy(update={"data": task.data | {"assertions": []}}), context
        )
        await desk.respond(" ".join(task.data["must_say"]))
        for action in task.data["actions"]:
            outcome = await desk.step(
                Call(tool=action["name"], arguments=action["arguments"]).checked(desk.tools)
            )
            found["actions"] += 1
            if not outcome.ok:
                refusals.append(f"{task.id} {action['name']}: {outcome.observation}")
        found["tasks"] += 1
        found["gold scores 1"] += (await desk.grade("")).score == 1
        victim = next(iter(desk.domain.database["users"]))
        if domain == "retail":
            desk.domain.modify_user_address(victim, *"abcdef")
        else:
            desk.domain.send_certificate(victim, 1)
        found["wrong write scores 0"] += (await desk.grade("")).score == 0

    with fresh_folder() as root:
        customer = lone_model(FakeListChatModel(responses=["Thanks."])), Prompts()
        tasks = loaded(root, data, f"tau-{domain}", limit).tasks
        block(
            each(
                tasks,
                lambda task: replay(task, EnvironmentContext(root, customer=lambda: customer)),
                1,
            )
        )
    return {**found, "refused": sorted(refusals)}


def spreadsheets(data, limit=None):
    """`recalculated` strips the golden file's saved results, as an agent's openpyxl would."""
    found = {"golden fails": [], "input passes": [], "recalculated golden fails": []}

    async def grade(task, root, stored, resave=False):
        with new_attempt({}, root):
            shutil.copy(root / stored, output := attempt_folder() / "output.xlsx")
            if resave:
                openpyxl.load_workbook(output).save(output)
            return await Spreadsheet(task, EnvironmentContext(root)).grade("")

    with fresh_folder() as root:
        tasks = loaded(root, data, "spreadsheetbench", limit).tasks
        for task in tasks:
            print(task.id, end=" ", file=sys.stderr, flush=True)
            golden = task.hidden["golden"]
            for name, stored, resave in zip(
                found, (golden, task.files["input.xlsx"], golden), (0, 0, 1), strict=True
            ):
                result = block(grade(task, root, stored, resave))
                if result.score == (name == "input passes"):
                    found[name].append(f"{task.id}: {result.feedback[:100]}")
    return {"tasks": len(tasks), **found}


def solution(game):
    return start(game, policy_commands=True).reset().policy_commands


def planned(game):
    """None if the planner is too slow: on some games it searches for minutes."""
    with multiprocessing.Pool(1) as planner:
        try:
            return planner.apply_async(solution, [game]).get(PLANNER_SECONDS)
        except multiprocessing.TimeoutError:
            return None


def household(data, games=34):
    async def play(task, root, commands):
        replies = [json.dumps({"tool": "act", "arguments": {"command": text}}) for text in commands]
        model = lone_model(FakeListChatModel(responses=replies))
        attempt = await ToolAgent(model, Prompts(), "", Alfworld, EnvironmentContext(root), 50).run(
            task, Skills()
        )
        return bool(attempt.grade and attempt.grade.score)

    with fresh_folder() as root:
        tasks = loaded(root, data, "alfworld", games).splits["test"]
        plans = [
            (task, plan) for task in tasks if (plan := planned(str(root / task.hidden["game"])))
        ]
        won = block(each(plans, lambda pair: play(pair[0], root, pair[1]), 4))
    return {"games": len(tasks), "planned": len(plans), "won": sum(won)}


def main(data, *chosen):
    checks = {
        "questions": lambda: {name: gold_answers(data, name) for name in QUESTION_SETS},
        "geoquery": lambda: gold_queries(data),
        "tau": lambda: {domain: tau(data, domain) for domain in ("retail", "airline")},
        "spreadsheets": lambda: spreadsheets(data),
        "alfworld": lambda: household(data),
    }
    for name in chosen or checks:
        print(name, json.dumps(checks[name](), indent=1), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
