"""Under a trigger set only the description can change a score, so only that is rewritten."""

from dataclasses import replace
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import Schema, choice, obj, string
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.guards import checked_skill
from wikiskill.util.text import one_line

MAX_DESCRIPTION_CHARS = 1024
"""The Agent Skills specification's limit."""


def description_schema(turn: Turn) -> Schema:
    limit = 300 if turn.optimizer().small else MAX_DESCRIPTION_CHARS
    description = string("The whole new description.", minLength=1, maxLength=limit)
    return obj(name=choice(turn.skills.names), description=description)


def redescribed(turn: Turn, reply: dict[str, Any]) -> Proposal:
    old = turn.skills.get(reply["name"])
    description = one_line(reply["description"], MAX_DESCRIPTION_CHARS)
    if old is None or description == old.description:
        raise ReplyError("That changes nothing. Write another description.")
    skill = checked_skill(turn, replace(old, description=description), old)
    summary = one_line(f"Describe it as: {description}")
    return Proposal(turn.skills.with_skill(skill), skill.name, summary)
