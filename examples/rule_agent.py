"""An agent with no model. It obeys rules of the form "- A crash goes to engineering."."""

import re

from wikiskill import Attempt, Context
from wikiskill.core.trace import Step


def route(ticket: str, skills: str, context: Context) -> Attempt:
    for topic, desk in re.findall(r"- A (.+) goes to (.+)\.", skills):
        if topic in ticket:
            return Attempt(answer=desk)
    note = f"No rule of the form '- A TOPIC goes to DESK.' fits {context.task.id}."
    return Attempt(answer="unknown", steps=[Step(kind="reasoning", text=note)])
