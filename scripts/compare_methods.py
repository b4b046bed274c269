"""One run of one method on one job, under the same conditions as every other method.

python scripts/compare_methods.py learn JOB METHOD --seed N --data DIR --optimizer-url URL
python scripts/compare_methods.py score JOB METHOD --seed N --data DIR --split SPLIT
python scripts/compare_methods.py table JOB --split SPLIT

`learn` never touches the test split. `gepa` needs `pip install gepa==0.1.4`. The large agent is
asked through files in OUT/answers: see file_agent.py.
"""

import argparse
import contextlib
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from file_agent import FileAgent

from wikiskill.api.running import opened
from wikiskill.core.errors import BudgetError
from wikiskill.evaluation.statistics import Paired
from wikiskill.learning.controls import control_skills
from wikiskill.research.tables import table
from wikiskill.skills.skill import Skill, Skills
from wikiskill.strategies.examples import LAYOUTS
from wikiskill.system.terminal import Plain
from wikiskill.util.concurrency import block
from wikiskill.workspace.layout import Workspace

JOBS = {
    "itn": {"max_rollouts": 200, "max_skill_chars": 8000},
    "banking77": {"max_rollouts": 3000, "max_skill_chars": 8000, "batch": 300, "concurrency": 40},
    "geoquery-rows": {"max_rollouts": 300, "max_skill_chars": 8000},
}
METHODS = ["wikiskill", "no-wiki", "gepa", "one-shot", "few-shot", "none"]


async def learn(run, method: str) -> dict:
    """The skill's text, and the best validation score after each number of rollouts."""
    loop = await run.loop()
    if method in ("wikiskill", "no-wiki"):
        with contextlib.suppress(BudgetError):
            await loop.learn()
        curve = [(i.rollouts, i.best) for i in run.recorder.history]
        return {"skill": run.plan.workspace.skills().prompt, "curve": curve}
    if method == "gepa":
        from gepa_adapter import optimize

        return await optimize(run, loop.resources)
    if method == "none":
        return {"skill": "", "curve": []}
    if method == "one-shot":
        found = await control_skills(loop.resources, Skills(), [method])
        return {"skill": found[method].prompt, "curve": []}
    scores = {}
    for layout in LAYOUTS:  # Pasted examples get the one that does better on validation.
        text = (await control_skills(loop.resources, Skills(), [method], layout))[method].prompt
        scores[text] = (await loop.validator.measure(as_skills(text), "Score")).score
    return {"skill": max(scores, key=scores.get), "curve": []}


def as_skills(text: str) -> Skills:
    return Skills([Skill("skill", "The skill.", text)] if text else [])


async def run_step(arguments) -> None:
    folder = arguments.out / arguments.job / f"{arguments.method}-{arguments.seed}"
    settings = JOBS[arguments.job] | {
        "benchmark": arguments.job,
        "data": arguments.data,
        "seed": arguments.seed,
        "wiki": "none" if arguments.method == "no-wiki" else "optimizer",
        "iterations": 100,
        "optimizer": {"spec": "openai:large", "timeout": 3600, "context": 128_000},
        "optimizer_base_url": arguments.optimizer_url,
    }
    agent = FileAgent(folder=arguments.out / "answers")
    if arguments.job != "itn":
        settings["model"] = agent
    async with opened(Workspace(folder), settings, Plain(), learns=True) as run:
        saved, splits = folder.with_suffix(".json"), run.plan.splits
        agent.expect(splits["validation"], splits["train"])
        if arguments.step == "learn":
            result = await learn(run, arguments.method)
            result["rollouts"] = run.rollouts.budget.meter.rollouts
        else:
            run.rollouts.budget.max_rollouts = None
            if arguments.split == "test":
                agent.expect(splits["test"])
            result = json.loads(saved.read_text())
            card = await run.validator(arguments.split).measure(as_skills(result["skill"]), "Score")
            result[arguments.split] = card.scores
        saved.write_text(json.dumps(result, indent=1))


def print_table(folder: Path, split: str) -> None:
    """Intervals pair each method with wikiskill. A task that several seeds drew counts once."""
    runs = defaultdict(dict)
    for file in sorted(folder.glob("*.json")):
        method, _, seed = file.stem.rpartition("-")
        if split in (result := json.loads(file.read_text())):
            runs[method][seed] = result
    rows = []
    for method in filter(runs.get, METHODS):
        leads = defaultdict(list)
        for seed, result in runs[method].items():
            for task, score in runs["wikiskill"][seed][split].items():
                leads[task].append(score - result[split][task])
        pairs = Paired.of(map(fmean, leads.values()))
        low, high = pairs.interval()
        results = runs[method].values()
        scores = [fmean(result[split].values()) for result in results]
        lead = f"{100 * pairs.gain:+.1f} ({100 * low:+.0f} to {100 * high:+.0f})"
        rows.append(
            [
                method,
                f"{fmean(scores):.3f}",
                ", ".join(f"{score:.2f}" for score in scores),
                "" if method == "wikiskill" else lead,
                f"{fmean(result['rollouts'] for result in results):.0f}",
                f"{fmean(len(result['skill']) for result in results):,.0f}",
            ]
        )
    header = ["Method", "Score", "By seed", "wikiskill's lead (95%)", "Rollouts", "Characters"]
    print("\n".join(table(header, rows)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["learn", "score", "table"])
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("method", choices=METHODS, nargs="?")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--optimizer-url")
    parser.add_argument("--out", type=Path, default=Path("comparison"))
    arguments = parser.parse_args()
    if arguments.step == "table":
        print_table(arguments.out / arguments.job, arguments.split)
    else:
        block(run_step(arguments))
