"""A conversation between a user and an agent, whatever format it came in."""

import re
from dataclasses import dataclass, field

from wikiskill.clients.transcript import Transcript
from wikiskill.transcripts.ratings import Rating

_CLIENT_CHATTER = re.compile(
    r"\s*(?:<(?:command-|local-command|environment_context"
    r"|user_instructions|system-reminder|session_context)|# AGENTS\.md)"
)


@dataclass
class Conversation(Transcript):
    """A transcript together with the user's task and any ratings."""

    task: str = ""
    score: float | None = None
    """Set by the reader, once it has seen the ratings of all conversations."""
    ratings: list[Rating] = field(default_factory=list)
    unknown_roles: set[str] = field(default_factory=set)
    """Those of messages that were left out."""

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
