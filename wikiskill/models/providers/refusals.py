"""What a server's complaint says about the request, where a weaker one would be accepted."""

import re

from wikiskill.models.faults import OVERFLOW

SHORTEST_REPLY = 256
_ON_THE_LIMIT = re.compile(r"(?i)max_?(?:completion_|output_?)?tokens|maximum tokens")
_STATED_LIMIT = re.compile(
    r"(?:at most|context length is|less than or equal to|greater than|valid range\D+1,|\d > "
    r"|limit of)\D{0,60}(\d+)"
)
_NO_TOOLS = re.compile(
    r"(?is)(?:tool|function).{0,80}(?:support|require|enable|allow|permit|implement)"
    r"|(?:support|unknown|unrecognized|\bno\b).{0,40}(?:tool|function)"
)


def lower_reply_limit(asked: int, message: str) -> int | None:
    is_on_the_limit, stated = _ON_THE_LIMIT.search(message), _STATED_LIMIT.search(message)
    if stated and (is_on_the_limit or OVERFLOW.search(message)):
        is_context = OVERFLOW.search(message) or "max_model_len" in message
        limit = int(stated[1]) // (4 if is_context else 1)
    elif is_on_the_limit and re.search(r"too (?:large|high|big)|exceed", message):
        limit = max(asked // 2, SHORTEST_REPLY)
    else:
        return None
    return limit if 16 < limit < asked else None


def shorter_replies(limit: int) -> str:
    return f"it allows only shorter replies, so their limit is {limit:,} tokens"


def refuses_tools(message: str) -> bool:
    return bool(_NO_TOOLS.search(message)) and "signature" not in message
