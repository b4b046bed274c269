"""Lists of chat messages, alone or with a score."""

from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.transcripts.messages import are_messages, read_messages
from wikiskill.transcripts.ratings import Rating
from wikiskill.transcripts.runs import text_in

_RATINGS = ("score", "reward", "rating", "stars", "thumbs", "thumbs_up")


def read_openai(record: dict[str, Any]) -> Conversation:
    seen = Conversation()
    read_messages(record["messages"], seen)
    seen.ratings = _ratings(record)
    return seen


def _ratings(record: dict[str, Any]) -> list[Rating]:
    found = [Rating(name, record[name]) for name in _RATINGS if name in record]
    feedback = record.get("feedback")
    if isinstance(feedback, dict):
        found += _ratings({"feedback": feedback.get("value", feedback.get("text")), **feedback})
    elif isinstance(feedback, int | float):
        found.append(Rating("feedback", feedback))
    words = None if isinstance(feedback, dict | int | float) else feedback
    comment = text_in(words or record.get("comment"))
    if (correction := text_in(record.get("correction"))) or comment:
        found.append(Rating("feedback", comment, comment, correction))
    return found


def _matches(records: list[Any]) -> bool:
    if keys_of(records) & {"messages", "role"} or are_messages(records):
        return True
    return bool(records) and isinstance(records[0], list)


def _read_all(records: list[Any]) -> list[Conversation]:
    """The records are objects with `messages`, the messages of one chat, or lists of messages."""
    keys = keys_of(records)
    if "messages" in keys:
        return [read_openai(record) for record in records]
    if keys:
        return [read_openai({"messages": records})]
    return [read_openai({"messages": messages}) for messages in records]


OPENAI = Format(
    name="OpenAI, Anthropic or LangChain messages",
    matches=_matches,
    read=_read_all,
    is_one_list=True,
)
