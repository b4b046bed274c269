"""The one place that sorts a provider's errors: retry, too large, refused content, or stop."""

import re
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime

from wikiskill.core.errors import (
    ContentRefusedError,
    InputError,
    OverflowedError,
    RunError,
    TransientError,
    WikiskillError,
)
from wikiskill.util.text import one_line

# An overflow is scored as a failure, so an outage that merely mentions tokens must not match.
OVERFLOW = re.compile(
    r"exceed_context|context_length_exceeded|maximum context length|than the maximum model length",
    re.I,
)
_OVERFLOW_IF_REFUSED = re.compile(
    r"context[ _](?:length|size|window|limit)|(?:prompt|input) is too long"
    r"|input token count.{0,30}exceeds",
    re.I,
)
_FILTERED = re.compile(
    r"content[ _](?:filter|policy|management)|ResponsibleAIPolicy|input was flagged"
    r"|flagged as potentially violating|data_inspection_failed|PROHIBITED_CONTENT"
    r"|invalid_prompt|Content Exists Risk",
    re.I,
)
FILTERED_ENDINGS = re.compile(
    r"content_filter(?:ed)?|refusal|safety|prohibited_content|blocklist|guardrail_intervened", re.I
)
OUT_OF_TOKENS = re.compile(r"Could not finish the message|output limit was reached", re.I)
_INNER_STATUS = re.compile(r"""code["']?: ?([45]\d\d)\b""")
_NO_IMAGES = re.compile(r"image|multimodal|vision", re.I)


class AdjustedError(TransientError):
    """The server refused a parameter. The next try does without, and the user is told so."""


class RejectedError(RunError):
    """The server found fault with the request itself."""


class ToolsRefusedError(RunError):
    """The model has no native tool calls."""


class CutOffError(RunError):
    """The reply reached its limit, and the server says so with an error."""


class UnansweredError(TransientError):
    """The request may have been billed, though no reply came."""


def no_images() -> InputError:
    return InputError("A task has an image, and this model takes none. Choose another --model.")


def from_status(status: int, message: str, retry_after: str | None = None) -> RunError:
    text = f"HTTP {status}: {one_line(message, 300)}"
    if status in (400, 403, 422, 451) and _FILTERED.search(message):
        return ContentRefusedError(f"A content filter refused the prompt ({text})")
    if status == 400 and OUT_OF_TOKENS.search(message):
        return CutOffError(text)
    is_hinted = status == 413 or (status in (400, 422) and _OVERFLOW_IF_REFUSED.search(message))
    if is_hinted or (status not in (401, 403, 429, 503) and OVERFLOW.search(message)):
        return OverflowedError(text)
    if status in (401, 403) or "API_KEY_INVALID" in message:
        return RunError(f"{text}. Check the API key")
    if status == 402 or re.search("insufficient_quota|credit balance", message):
        return RunError(f"{text}. Check the account's credit")
    if status == 407:
        return RunError(f"{text}. Check the proxy's user name and password in HTTPS_PROXY")
    if re.search(r"image input is not supported|missing data required for image", message):
        status = 400  # llama.cpp and Ollama call this a fault of their own.
    if status in (408, 409, 425, 429) or status >= 500:
        return TransientError(text, _seconds(retry_after), rate_limit=status == 429)
    if _NO_IMAGES.search(message):
        return RejectedError(f"{text}. If the tasks have images, choose a model that takes them")
    return RejectedError(f"{text}. Check the model's name and the server's address")


def from_exception(error: Exception) -> WikiskillError:
    """The makers' packages share no exception types, only conventions, and wrap each other's."""
    if isinstance(error, WikiskillError):
        return error
    causes = list(_causes(error))
    for cause in causes:
        status, headers = _http_of(cause)
        if status:
            # Some packages leave the error's code out of its text.
            message = f"{error} {getattr(cause, 'body', None) or ''}".strip()
            return from_status(status, message, headers.get("retry-after"))
    for cause in causes:  # A gateway passes on its provider's error inside a 200.
        body = str(getattr(cause, "body", None) or cause)
        if inner := _INNER_STATUS.search(body):
            return from_status(int(inner[1]), body)
    text = f"{type(error).__name__}: {one_line(str(error), 300)}"
    names = " ".join(kind.__name__ for cause in causes for kind in type(cause).__mro__)
    if "ContextOverflowError" in names or OVERFLOW.search(text):
        return OverflowedError(text)
    if "ModelRefusalError" in names:
        return ContentRefusedError(f"A content filter refused the prompt ({text})")
    is_passing = re.search("Timeout|Connect|RateLimit|Unavailable|Exhausted|Protocol", names)
    if is_passing or getattr(error, "is_retryable", False):
        return UnansweredError(text, rate_limit="RateLimit" in names)
    return RejectedError(text) if isinstance(error, ValueError) else RunError(text)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _http_of(error: BaseException) -> tuple[int, Mapping[str, str]]:
    response = getattr(error, "response", None) or getattr(error, "raw_response", None)
    if isinstance(response, dict):  # botocore
        details = response.get("ResponseMetadata", {})
        return details.get("HTTPStatusCode", 0), details.get("HTTPHeaders", {})
    places = [(error, "status_code"), (response, "status_code"), (error, "code")]
    for status in (getattr(owner, name, None) for owner, name in places):
        if isinstance(status, int) and 400 <= status < 600:
            return status, getattr(response, "headers", None) or {}
    return 0, {}


def _seconds(retry_after: str | None) -> float:
    try:
        return float(retry_after or 0)
    except ValueError:
        try:
            return parsedate_to_datetime(retry_after or "").timestamp() - time.time()
        except ValueError:
            return 0
