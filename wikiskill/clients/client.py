"""What wikiskill has to know about a coding client."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wikiskill.clients.transcript import Transcript


@dataclass(frozen=True)
class Client:
    """A headless coding agent: how it is started, and how its events are read."""

    command: str
    as_agent: str
    """Flags that let it load skills and edit files in its folder."""
    skills_folder: str
    """Where it looks for skills, relative to its working folder."""
    read: Callable[[dict[str, Any], Transcript], None]
    """Adds one of its JSON events to the transcript."""
    last_arguments: str = ""
    """Arguments that have to follow all the flags."""
    turn_limit_code: int | None = None
    """The exit code with which it reports that it ran out of turns."""

    def command_line(self, model: str, as_agent: bool) -> list[str]:
        words = self.command.split()
        if as_agent:
            words += self.as_agent.split()
        if model:
            words += ["--model", model]
        return words + self.last_arguments.split()
