"""Agents that are other programs: the user's own command, or a headless coding client."""

import os
from dataclasses import dataclass

from wikiskill.clients.registry import CLIENTS, run_client
from wikiskill.core.errors import RunError
from wikiskill.core.settings import Price
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.meter import Meter
from wikiskill.models.prices import cost_of
from wikiskill.skills.skill import Skills
from wikiskill.system.attempt_folder import attempt_folder
from wikiskill.system.process import fresh_folder, run_process
from wikiskill.util.text import clip


@dataclass
class Program:
    command: str
    instruction: str
    timeout: float
    meter: Meter
    price: Price | None


class CommandAgent(Program):
    async def run(self, task: Task, skills: Skills) -> Attempt:
        with fresh_folder() as skills_folder:
            skills.write(skills_folder)
            env = {
                "WIKISKILL_SKILLS": str(skills_folder),
                "WIKISKILL_INSTRUCTION": self.instruction,
            }
            async with self.meter.charge(cost_of(self.price)):
                finished = await run_process(
                    ["sh", "-c", self.command],
                    attempt_folder(),
                    self.timeout,
                    task.input,
                    os.environ | env,
                )
        if finished.code is None:
            return Attempt(failure=f"the time limit of {self.timeout:g} s was reached")
        if finished.code:
            raise RunError(
                f"The agent exited with code {finished.code} on task {task.id}: "
                f"{finished.last_words}. That is an error, not a wrong answer. "
                "Fix it and repeat the command."
            )
        log = [Step(kind="observation", text=clip(finished.stderr, 15_000))]
        return Attempt(answer=finished.stdout.strip(), steps=log if finished.stderr.strip() else [])


class ClientAgent(Program):
    async def run(self, task: Task, skills: Skills) -> Attempt:
        folder = attempt_folder()
        skills.write(folder / CLIENTS[self.command.partition(":")[0]].skills_folder)
        prompt = f"{self.instruction}\n\n{task.input}" if self.instruction else task.input
        async with self.meter.charge(cost_of(self.price)) as bill:
            seen = await run_client(self.command, prompt, folder, self.timeout, as_agent=True)
            bill.input_tokens, bill.output_tokens = seen.input_tokens, seen.output_tokens
            bill.cost = bill.cost if seen.cost is None else seen.cost
        loads = [s.text for s in seen.steps if s.kind == "action" and "skill" in s.text.lower()]
        used = [
            name
            for name in skills.names
            if any(f'"{name}"' in t or f"/{name}/" in t for t in loads)
        ]
        return Attempt(
            answer=seen.answer or "", steps=seen.steps, failure=seen.failure, skills_used=used
        )
