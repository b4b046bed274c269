"""Whether a user's next turn corrects the agent, going by English cue words."""

import re

from wikiskill.core.trace import Trace

_OBJECTING = re.compile(
    r"(?i)^\W*(?:wrong|incorrect|correction)\b"
    r"|\b(?:that|this|it|you)(?:'s|\u2019s|'re| is| was| are) (?:\w+ )?"
    r"(?:wrong|incorrect|mistaken|not (?:right|correct|true|what))"
    r"|\b(?:it|that|this) should (?:be|have)\b|\byou should have\b|\bI (?:said|meant|asked for)\b"
)
_DENYING = re.compile(
    r"(?i)^\W*(?:no(?:pe)?\b(?!\W+(?:thank|problem|worries|need|more|further|that.{1,3} all))"
    r"|actually\b)"
)
_CLOSING_QUESTION = re.compile(r"(?i)\b(?:anything|something) else|\bhelp(?:ful)?\b[^.!?]*\?$")


def corrects(turn: str, reply: str = "") -> bool:
    """A "no" that answers the agent's question corrects nothing, and nor does a new question."""
    if _OBJECTING.search(turn):
        return True
    if not _DENYING.search(turn) or turn.rstrip().endswith("?"):
        return False
    if not reply.rstrip().endswith("?"):
        return True
    return bool(_CLOSING_QUESTION.search(reply.rstrip()[-200:])) and len(turn.split()) >= 4


def first_correction(trace: Trace) -> int | None:
    """Its position among the steps."""
    reply = ""
    for position, step in enumerate(trace.steps):
        if step.kind == "message":
            reply = step.text
        elif reply and corrects(step.user_turn, reply):
            return position
    return None
