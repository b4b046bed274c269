"""A large model as the agent, for those who have no API for it.

For each system prompt, NAME.request asks for a whole list of inputs at once, and NAME.reply
answers it with lines of `NUMBER: REPLY`. Replies are kept, so no list is asked twice.
"""

import asyncio
import re
from pathlib import Path

from pydantic import Field

from wikiskill.models.base import OwnChatModel, ai_message
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line

LONG_LIST, GATHER_SECONDS = 500, 3


class FileAgent(OwnChatModel):
    folder: Path
    inputs: tuple[str, ...] = ()
    training: frozenset[str] = frozenset()
    gathering: dict[str, set[str]] = Field(default_factory=dict)

    def expect(self, held_out, training=()) -> None:
        self.training = frozenset(task.input for task in training)
        self.inputs = _listed({task.input for task in held_out} | self.training)

    async def complete(self, messages, options):
        system, task = (message.content for message in messages)
        inputs = self.inputs
        is_trial = task in self.training and not self._request(system, inputs).exists()
        if is_trial and len(inputs) > LONG_LIST:
            inputs = await self._trial(system, task)
        request = self._request(system, inputs)
        if not request.exists():
            listing = "".join(f"{n}: {one_line(text, 9999)}\n" for n, text in enumerate(inputs))
            self.folder.mkdir(parents=True, exist_ok=True)
            request.write_text(f"# System prompt\n{system}\n\n# User messages\n{listing}")
        while len(replies := _replies(request.with_suffix(".reply"))) < len(inputs):
            await asyncio.sleep(1)
        return ai_message(replies[str(inputs.index(task))], 0, 0)

    async def _trial(self, system: str, task: str) -> tuple[str, ...]:
        """Most drafts are never validated, so they are asked only the tasks that run together."""
        together = self.gathering.setdefault(system, set())
        together.add(task)
        await asyncio.sleep(GATHER_SECONDS)
        if self.gathering.get(system) is together:
            del self.gathering[system]
        return _listed(together)

    def _request(self, system: str, inputs: tuple[str, ...]) -> Path:
        return self.folder / f"{digest(system, inputs)[:8]}.request"


def _listed(inputs: set[str]) -> tuple[str, ...]:
    """Sorted by digest, since the order of a split could give its labels away."""
    return tuple(sorted(inputs, key=digest))


def _replies(file: Path) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\d+): (.+)$", file.read_text())) if file.exists() else {}
