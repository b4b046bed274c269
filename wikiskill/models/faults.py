"""Sort a provider's errors into passing faults, overflows and those that need the user."""

import re
import time
from email.utils import parsedate_to_datetime

from wikiskill.core.errors import (
    ContentRefusedError,
    OverflowedError,
    RunError,
    TransientError,
    WikiskillError,
)
from wikiskill.util.text import one_line

# An overflow is scored as a failure, so an outage that merely mentions tokens must not match.
OVERFLOW = re.compile(r"exceed_context|context_length_exceeded|maximum context length", re.I)
_OVERFLOW_IF_REFUSED = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.I)
_FILTERED = re.compile(
    r"content[ _](?:filter|policy|management)|ResponsibleAIPolicy|input was flagged"
    r"|flagged as potentially violating|data_inspection_failed|PROHIBITED_CONTENT"
    r"|invalid_prompt",
    re.I,
)


class AdjustedError(TransientError):
    """The server refused a parameter. The next try leaves it out, and need not wait."""


class ToolsRefusedError(RunError):
    """The model has no native tool calls."""


class UnansweredError(TransientError):
    """The request may have been billed, though no reply came."""


def from_status(status: int, message: str, retry_after: str | None = None) -> RunError:
    text = f"HTTP {status}: {one_line(message, 300)}"
    if status in (400, 403, 422, 451) and _FILTERED.search(message):
        return ContentRefusedError(f"A content filter refused the prompt ({text})")
    is_hinted = status in (400, 413, 422) and _OVERFLOW_IF_REFUSED.search(message)
    if is_hinted or (status not in (401, 403, 429, 503) and OVERFLOW.search(message)):
        return OverflowedError(text)
    if status in (401, 403):
        return RunError(f"{text}. Check the API key")
    if status == 402 or "insufficient_quota" in message:
        return RunError(f"{text}. Check the account's credit")
    if status in (408, 409, 425, 429) or status >= 500:
        return TransientError(text, _seconds(retry_after), rate_limit=status == 429)
    return RunError(f"{text}. Check the model's name and the server's address")


def from_exception(error: Exception) -> WikiskillError:
    """Other LangChain providers share no exception types, only conventions."""
    if isinstance(error, WikiskillError):
        return error
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    if isinstance(status, int):
        return from_status(status, str(error), getattr(response, "headers", {}).get("retry-after"))
    text = f"{type(error).__name__}: {one_line(str(error), 300)}"
    if re.search("Timeout|Connect|RateLimit|Unavailable|Exhausted", type(error).__name__):
        return UnansweredError(text)
    return OverflowedError(text) if OVERFLOW.search(text) else RunError(text)


def _seconds(retry_after: str | None) -> float:
    try:
        return float(retry_after or 0)
    except ValueError:
        try:
            return parsedate_to_datetime(retry_after or "").timestamp() - time.time()
        except ValueError:
            return 0
