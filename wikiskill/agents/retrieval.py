"""Past a prompt budget, each task gets only the skills that suit it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol

from wikiskill.agents import Agent
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context
from wikiskill.util.bm25 import BM25

MOST_SKILLS = 5


class Index(Protocol):
    """Ranks documents against a query, and returns the positions of the best."""

    def top(self, query: str, count: int) -> list[int]: ...


class Retriever:
    """Chooses the skills for a task, within a budget of characters."""

    def __init__(self, skills: Skills, budget: int, method: str = "bm25") -> None:
        self.skills, self._budget = skills, budget
        self._listed = list(skills)
        make: Callable[[Iterable[str]], Index] = BM25
        if method == "embeddings":
            from wikiskill.agents.embeddings import Embeddings

            make = Embeddings
        self._index = make(f"{skill.name} {skill.description}\n{skill.body}" for skill in skills)

    def choose(self, task: str) -> Skills:
        """The best match always, and up to four more while they fit."""
        chosen, chars_left = [], self._budget
        for position in self._index.top(task, MOST_SKILLS):
            skill = self._listed[position]
            if len(skill.body) <= chars_left or chars_left == self._budget:
                chosen.append(skill)
                chars_left -= len(skill.body)
        return Skills(chosen)


@dataclass
class Retrieving(Agent):
    """Wraps an agent, and gives it only the chosen skills once all of them no longer fit."""

    agent: Agent
    budget: int
    method: str
    _retriever: Retriever | None = field(default=None, init=False)

    async def describe(self, example: Task) -> str:
        return await self.agent.describe(example)

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        if len(skills) < 2 or len(skills.prompt) <= self.budget:
            return await self.agent.attempt(context, skills)
        if self._retriever is None or self._retriever.skills.version != skills.version:
            self._retriever = Retriever(skills, self.budget, self.method)
        chosen = self._retriever.choose(context.task.input)
        attempt = await self.agent.attempt(context, chosen)
        return attempt.model_copy(update={"skills_used": chosen.names})


def with_retrieval(agent: Agent, settings: Settings) -> Agent:
    if settings.retrieval == "load":
        raise InputError("`retrieval: load` needs --agent tools. Use bm25 or embeddings.")
    return Retrieving(agent, settings.skill_budget, settings.retrieval)
