"""Asking for prompt caching. A skill is a long prefix that every rollout shares."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from langchain_core.messages import BaseMessage

SHORTEST_CHARS = 3000
"""No provider caches a prefix of under about 1,000 tokens."""


def marked(messages: list[BaseMessage], mark: str, is_a_loop: bool) -> list[BaseMessage]:
    """The system prompt, and in a tool loop the conversation so far. A write costs extra."""
    found = list(messages)
    if mark and _shared_prefix(messages):
        found[0] = _with_mark(found[0], mark)
    # Bedrock refuses a mark inside a tool's result.
    if mark == "anthropic" and is_a_loop and len(str(messages)) >= SHORTEST_CHARS:
        found[-1] = _with_mark(found[-1], mark)
    return found


def _shared_prefix(messages: list[BaseMessage]) -> str:
    text = str(messages[0].content) if messages and messages[0].type == "system" else ""
    return text if len(text) >= SHORTEST_CHARS else ""


def _with_mark(message: BaseMessage, mark: str) -> BaseMessage:
    if not isinstance(message.content, str) or not message.content:
        return message
    blocks: list[Any] = [{"type": "text", "text": message.content}]
    if mark == "bedrock":
        blocks.append({"cachePoint": {"type": "default"}})
    else:
        blocks[0]["cache_control"] = {"type": "ephemeral"}
    return message.model_copy(update={"content": blocks})


class FirstWriter:
    """A cache can be read only once its first request is answered, so the others wait for that."""

    def __init__(self) -> None:
        self._written: dict[int, asyncio.Event] = {}

    @contextlib.asynccontextmanager
    async def turn(self, messages: list[BaseMessage]) -> AsyncIterator[None]:
        prefix = _shared_prefix(messages)
        if prefix and (earlier := self._written.get(hash(prefix))):
            await earlier.wait()
        written = self._written.setdefault(hash(prefix), asyncio.Event())
        try:
            yield
        finally:
            written.set()
