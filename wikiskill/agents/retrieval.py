"""Past a prompt budget, each task gets only the skills that suit it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol

from wikiskill.agents import Agent
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.skills.skill import Skills
from wikiskill.util.bm25 import BM25

MOST_SKILLS = 5


class Index(Protocol):
    def top(self, query: str, count: int) -> list[int]: ...


class Retriever:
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
class Retrieving:
    agent: Agent
    budget: int
    method: str
    _retriever: Retriever | None = field(default=None, init=False)

    async def run(self, task: Task, skills: Skills) -> Attempt:
        if len(skills) < 2 or len(skills.prompt) <= self.budget:
            return await self.agent.run(task, skills)
        if self._retriever is None or self._retriever.skills.version != skills.version:
            self._retriever = Retriever(skills, self.budget, self.method)
        chosen = self._retriever.choose(task.input)
        attempt = await self.agent.run(task, chosen)
        return attempt.model_copy(update={"skills_used": chosen.names})
