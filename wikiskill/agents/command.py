"""Agents that are other programs: the user's own command, or a headless coding client."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from wikiskill.agents import Agent, AgentInputs
from wikiskill.clients.registry import CLIENTS, run_client
from wikiskill.core.errors import TaskError
from wikiskill.core.settings import Price
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.budget import Budget
from wikiskill.models.prices import cost_of
from wikiskill.skills.skill import Skills
from wikiskill.system.commands import check_program
from wikiskill.system.context import Context
from wikiskill.system.output import FLOODED
from wikiskill.system.process import fresh_folder, run_process
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.text import clip


@dataclass
class Program(Agent):
    """An agent that is another program, started once for each task."""

    has_shell = True

    command: str
    instruction: str
    timeout: float
    budget: Budget
    price: Price | None
    arguments: Sequence[str] = ()
    """For a client."""

    @classmethod
    def build(cls, inputs: AgentInputs) -> Agent:
        settings = inputs.settings
        command = settings.agent or ""
        check_program(command)
        return cls(
            command,
            settings.instruction,
            settings.agent_timeout,
            inputs.models.budget,
            settings.agent_price,
            shlex.split(settings.agent_args),
        )


class CommandAgent(Program):
    """The user's shell command: the task on standard input, the answer on standard output."""

    async def describe(self, example: Task) -> str:
        return "A command of the user's. It gets each task, and a folder with the skills' files."

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        with fresh_folder() as skills_folder:
            skills.write(skills_folder)
            env = {
                "WIKISKILL_SKILLS": str(skills_folder),
                "WIKISKILL_INSTRUCTION": self.instruction,
                "WIKISKILL_TASK_ID": context.task.id,
            }
            place = context.sandbox or Sandbox()
            if place.way_in:
                env["WIKISKILL_EXEC"] = place.way_in
            async with self.budget.charge(cost_of(self.price)):
                finished = await run_process(
                    place.program(["sh", "-c", self.command], context.folder),
                    context.folder,
                    self.timeout,
                    context.task.input,
                    os.environ | env,
                )
        if finished.code is None:
            return Attempt(failure=f"the time limit of {self.timeout:g} s was reached")
        if finished.is_flooded:
            return Attempt(failure=FLOODED)
        if finished.code:
            raise TaskError(f"The agent exited with code {finished.code}: {finished.last_words}")
        log = [Step(kind="observation", text=clip(finished.stderr, 15_000))]
        return Attempt(answer=finished.stdout.strip(), steps=log if finished.stderr.strip() else [])


class ClientAgent(Program):
    """A headless coding client, which finds the skills in its own skills folder."""

    async def describe(self, example: Task) -> str:
        return (
            f"The coding client `{self.command}`, with its own tools, in a folder with the task's "
            "files. It sees each skill's description, and reads on only if that fits the task."
        )

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        folder = context.folder
        skills.write(folder / CLIENTS[self.command.partition(":")[0]].skills_folder)
        parts = [self.instruction, context.task.input]
        if context.sandbox and context.sandbox.way_in:
            parts.append(
                f"Your folder is {context.sandbox.workdir} in a container. To run a command there, "
                f"put `{context.sandbox.way_in}` before it."
            )
        prompt = "\n\n".join(filter(None, parts))
        async with self.budget.charge(cost_of(self.price)) as bill:
            seen = await run_client(
                self.command, prompt, folder, self.timeout, True, self.arguments, context.sandbox
            )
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
