"""Any OpenAI-compatible server. It learns which parameters this one refuses."""

import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from pydantic import PrivateAttr

from wikiskill.core.errors import RunError
from wikiskill.models.base import Options
from wikiskill.models.faults import OVERFLOW, AdjustedError, ToolsRefusedError
from wikiskill.models.providers.http import HttpChatModel
from wikiskill.models.providers.wire import read_completion, request_body

_COMPLAINTS = {
    "temperature": r"temperature",
    "response_format": r"response_format|json_schema|grammar|structured output",
    "max_completion_tokens": r"max_completion_tokens",
    "max_tokens": r"max_tokens",
}
_STATED_LIMIT = re.compile(r"(?:at most|context length is|less than or equal to) `?(\d+)")


class OpenAIChat(HttpChatModel):
    """A chat model on a server that offers OpenAI chat completions."""

    _refused: set[str] = PrivateAttr(default_factory=set)
    _longest_reply: int = PrivateAttr(10**9)

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        body = {"model": self.model, **request_body(messages, options)}
        refused = self._refused
        limit_name = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body[limit_name] = min(body.pop("max_tokens"), self._longest_reply)
        reply = await self.post({key: body[key] for key in body if key not in refused})
        message = read_completion(reply)
        read = message.usage_metadata["input_tokens"] if message.usage_metadata else 0
        sent = sum(len(str(message.content)) for message in messages)
        if reply.get("system_fingerprint") == "fp_ollama" and 0 < read < sent / 7 - 500:
            raise RunError(
                f"Ollama silently cut the prompt to {read} tokens. Use the spec "
                f"ollama:{self.model}, which sets the context size"
            )
        return message

    def refused(self, body: dict[str, Any], message: str) -> RunError | None:
        asked = body.get("max_tokens") or body.get("max_completion_tokens") or 0
        if stated := _STATED_LIMIT.search(message):
            limit = int(stated[1]) // (4 if OVERFLOW.search(message) else 1)
            if 16 < limit < asked:
                self._longest_reply = limit
                return AdjustedError("the server allows only shorter replies")
        if OVERFLOW.search(message):
            return None
        for name, complaint in _COMPLAINTS.items():
            if name in body and re.search(complaint, message, re.I):
                self._refused.add(name)
                return AdjustedError(f"the server refused {name}")
        if "tools" in body and re.search(r"tool|function", message, re.I):
            return ToolsRefusedError(message)
        return None
