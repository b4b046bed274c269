"""What wikiskill has to know about a transcript format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from wikiskill.transcripts.conversation import Conversation


@dataclass(frozen=True)
class Format:
    """One tool's way of saving conversations: how to recognize it, and how to read it."""

    name: str
    matches: Callable[[list[Any]], bool]
    """Whether a file's JSON records are in this format."""
    read: Callable[[list[Any]], Iterable[Conversation]]


def keys_of(records: list[Any]) -> set[str]:
    return {key for record in records if isinstance(record, dict) for key in record}
