"""A large model as the agent, for those who have no API for it.

For each system prompt, NAME.request asks for a whole list of inputs at once, and NAME.reply
answers it with lines of `NUMBER: REPLY`. Replies are kept, so no prompt is asked twice.
"""

import asyncio
import re
from pathlib import Path

from wikiskill.models.base import OwnChatModel, ai_message
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line


class FileAgent(OwnChatModel):
    folder: Path
    inputs: tuple[str, ...] = ()

    def expect(self, tasks) -> None:
        """Sorted by digest, since the order of a split could give its labels away."""
        self.inputs = tuple(sorted({task.input for task in tasks}, key=digest))

    async def complete(self, messages, options):
        system, task = (message.content for message in messages)
        request = self.folder / f"{digest(system, self.inputs)[:8]}.request"
        if not request.exists():
            listing = "".join(
                f"{n}: {one_line(text, 9999)}\n" for n, text in enumerate(self.inputs)
            )
            self.folder.mkdir(parents=True, exist_ok=True)
            request.write_text(f"# System prompt\n{system}\n\n# User messages\n{listing}")
        while len(replies := self._replies(request.with_suffix(".reply"))) < len(self.inputs):
            await asyncio.sleep(1)
        return ai_message(replies[str(self.inputs.index(task))], 0, 0)

    @staticmethod
    def _replies(file: Path) -> dict[str, str]:
        return dict(re.findall(r"(?m)^(\d+): (.+)$", file.read_text())) if file.exists() else {}
