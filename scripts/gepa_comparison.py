"""Run the gepa package on the tasks, model, prompt and grader of a `compare` control workspace.

    python scripts/gepa_comparison.py comparison/BENCHMARK/MODEL/none-0 --max-rollouts 200

gepa evolves the skill's text with its own default reflection prompt. Its first pass over the
validation split is added to the budget, because the other strategies get that pass for free.
"""

import argparse
import asyncio
import json
import time
from pathlib import Path

import gepa
from gepa.core.adapter import EvaluationBatch

from wikiskill.api.preparation import prepare
from wikiskill.api.running import build_components
from wikiskill.evaluation.statistics import Paired
from wikiskill.models.base import Options
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.messages import user
from wikiskill.skills.skill import Skill, Skills
from wikiskill.workspace.layout import Workspace

REFLECTION_TOKENS = 400


class Adapter:
    propose_new_texts = None

    def __init__(self, components, wait) -> None:
        self.components, self.wait = components, wait

    def evaluate(self, batch, candidate, capture_traces=False):
        skills = Skills([Skill("skill", "Evolved by gepa.", candidate["skill"])])
        traces = [self.wait(self.components.runner(task, skills, "")) for task in batch]
        return EvaluationBatch(
            outputs=[trace.answer for trace in traces],
            scores=[trace.score for trace in traces],
            trajectories=traces if capture_traces else None,
        )

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        records = [
            {"Inputs": t.input, "Generated Outputs": t.answer, "Feedback": t.feedback}
            for t in eval_batch.trajectories
        ]
        return {"skill": records}

    def reflect(self, prompt):
        """One bounded try, cut off or not, as gepa would get from a server."""
        channel = self.components.models.get("optimizer").channel
        options = Options(
            max_tokens=REFLECTION_TOKENS,
            temperature=channel.role.temperature,
            seed=self.components.models.budget.meter.calls,
        )
        return self.wait(channel.send([user(prompt)], options)).text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("control", type=Path)
    parser.add_argument("--max-rollouts", type=int, default=200)
    arguments = parser.parse_args()
    workspace, began = Workspace.open(arguments.control), time.monotonic()
    plan = prepare(workspace, {}, reread=False)
    components, splits = (
        build_components(plan, Budget(), Cache(), learns=False),
        plan.splits,
    )
    with asyncio.Runner() as runner:
        adapter = Adapter(components, runner.run)
        result = gepa.optimize(
            seed_candidate={"skill": ""},
            trainset=splits["train"],
            valset=splits["validation"],
            adapter=adapter,
            reflection_lm=adapter.reflect,
            max_metric_calls=arguments.max_rollouts + len(splits["validation"]),
            seed=plan.settings.seed,
        )
        scores = adapter.evaluate(splits["test"], result.best_candidate).scores
        runner.run(components.models.aclose())
    bare = workspace.scorecard("test", workspace.looks()[-1].setup, Skills().version).scores
    pairs = Paired.of(s - bare[task.id] for task, s in zip(splits["test"], scores, strict=True))
    report = {
        "test": sum(scores) / len(scores),
        "gain": pairs.gain,
        "interval": pairs.interval(),
        "rollouts": result.total_metric_calls - len(splits["validation"]),
        "usage": components.models.budget.meter.usage.model_dump(),
        "seconds": round(time.monotonic() - began),
        "skill": result.best_candidate["skill"],
    }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
