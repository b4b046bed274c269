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
    joins_files: bool = False
    """A conversation's parts and its ratings may lie in different files."""
    is_one_list: bool = False
    """A list of its records is one conversation, so a file with several lists holds several."""
    if_empty: str = ""
    """Ends the sentence that says that a file has no conversation."""


def keys_of(records: list[Any]) -> set[str]:
    return {key for record in records if isinstance(record, dict) for key in record}
