"""What wikiskill has to know about a coding client."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.clients.transcript import Transcript


@dataclass(frozen=True)
class Isolation:
    """What keeps the user's own skills, memory, hooks and MCP servers out of one run."""

    arguments: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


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
    as_model: str = ""
    """Flags that take its tools away, for when it stands in for a model."""
    isolate: Callable[[Path, bool], Isolation] = lambda scratch, as_agent: Isolation()
    """It may write to the scratch folder, which lasts as long as the run."""
    retrying: str = ""
    """A pattern for what it prints on standard error, if only there, while its provider fails."""
    shell_arguments: str = ""
    """What `--agent-args` has to say before it runs commands, if it does not by default."""

    def command_line(self, model: str, as_agent: bool, more: Sequence[str] = ()) -> list[str]:
        words = self.command.split() + shlex.split(self.as_agent if as_agent else self.as_model)
        if model:
            words += ["--model", model]
        return [*words, *more, *self.last_arguments.split()]
