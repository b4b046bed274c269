"""Whether a user's next turn corrects the agent, going by English cue words."""

import re

from wikiskill.core.trace import Trace

_CORRECTING = re.compile(
    r"(?i)^\W*(?:no(?:pe)?\b(?!\W+(?:thank|problem|worries|need|more|further|that.{1,3} all))"
    r"|wrong\b|incorrect\b|actually\b|correction\b)"
    r"|\b(?:that|this|it|you)(?:'s|\u2019s|'re| is| was| are) (?:\w+ )?"
    r"(?:wrong|incorrect|mistaken|not (?:right|correct|true|what))"
    r"|\b(?:it|that|this) should (?:be|have)\b|\byou should have\b|\bI (?:said|meant|asked for)\b"
)


def first_correction(trace: Trace) -> int | None:
    """Its position among the steps. A "no" that answers the agent's question corrects nothing."""
    reply = ""
    for position, step in enumerate(trace.steps):
        if step.kind == "message":
            reply = step.text
        elif reply and _CORRECTING.search(step.user_turn):
            is_an_answer = reply.rstrip().endswith("?") and len(step.user_turn.split()) < 4
            if not is_an_answer:
                return position
    return None
