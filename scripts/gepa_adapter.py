"""The gepa package on wikiskill's agent, grader, optimizer, cache and budget.

Its reflection prompt is its own, preceded by what wikiskill's optimizer is told about the agent,
the grading, the limit on size and the layout of examples.
"""

import asyncio

import gepa
from gepa.core.adapter import EvaluationBatch

from wikiskill.models.messages import user
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skill, Skills
from wikiskill.strategies import Turn


class Adapter:
    propose_new_texts = None

    def __init__(self, run, resources) -> None:
        self.run, self.loop = run, asyncio.get_running_loop()
        self.turn = Turn(
            **vars(resources), number=1, skills=Skills(), best=0, history=[], curations=[]
        )
        self.meter = run.rollouts.budget.meter
        self.curve = []
        self.reflections = 0

    def wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    def evaluate(self, batch, candidate, capture_traces=False):
        text = candidate["skill"][: self.turn.settings.max_skill_chars]
        skills = Skills([Skill("skill", "The skill.", text)] if text else [])
        traces = self.wait(self.run.rollouts.training("gepa", batch, skills))
        scores = [trace.score for trace in traces]
        if batch == self.run.plan.splits["validation"]:
            best = max([sum(scores) / len(scores), *(score for _, score in self.curve)])
            self.curve.append((self.meter.rollouts, best))
        answers = [trace.answer for trace in traces]
        return EvaluationBatch(answers, scores, traces if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        records = [
            {"Inputs": t.input, "Generated Outputs": t.answer, "Feedback": _feedback(t)}
            for t in eval_batch.trajectories
        ]
        return {"skill": records}

    def reflect(self, prompt):
        return self.wait(self._reflect(prompt))

    async def _reflect(self, prompt):
        self.reflections += 1
        text = "\n\n".join([self.turn.render("_job"), self.turn.render("_advice"), prompt])
        with scope("gepa", self.reflections):
            return (await self.turn.optimizer().ask([user(text)])).text


def _feedback(trace) -> str:
    expected = f" The expected answer is: {trace.expected}" if trace.expected else ""
    return trace.feedback + expected


async def optimize(run, resources) -> dict:
    adapter, limit = Adapter(run, resources), resources.settings.max_rollouts
    run.rollouts.budget.max_rollouts = None  # gepa may finish the step that passes the limit.
    result = await asyncio.to_thread(
        gepa.optimize,
        seed_candidate={"skill": ""},
        trainset=list(resources.tasks),
        valset=run.plan.splits["validation"],
        adapter=adapter,
        reflection_lm=adapter.reflect,
        # A repeated rollout is free, as it is for wikiskill.
        stop_callbacks=lambda state: adapter.meter.rollouts >= limit,
        max_metric_calls=3 * limit,
        seed=resources.settings.seed,
    )
    text = result.best_candidate["skill"][: resources.settings.max_skill_chars]
    return {"skill": text, "curve": adapter.curve}
