"""A conversation between a user and an agent, whatever format it came in."""

import re
from dataclasses import dataclass
from typing import Any

from wikiskill.clients.transcript import Transcript

_CLIENT_CHATTER = re.compile(
    r"\s*(?:<(?:command-|local-command|environment_context"
    r"|user_instructions|system-reminder|session_context)|# AGENTS\.md)"
)


@dataclass
class Conversation(Transcript):
    """A transcript together with the user's task and, if one was recorded, its score."""

    task: str = ""
    score: float | None = None

    def hear(self, text: str) -> None:
        """The first thing a user says is the task. The rest are often corrections."""
        if not text.strip() or _CLIENT_CHATTER.match(text):
            return
        if self.task:
            self.observe(f"User: {text}")
        else:
            self.task = text

    def speak(self, role: str, text: str) -> None:
        if role in ("user", "human"):
            self.hear(text)
        elif role in ("assistant", "agent") and text:
            self.say(text)
        elif role == "tool":
            self.observe(text)


def valid_score(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None
