"""Any OpenAI-compatible server. It learns which parameters this one refuses."""

import re
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from pydantic import PrivateAttr

from wikiskill.core.errors import RunError
from wikiskill.models.base import Options, OwnChatModel
from wikiskill.models.faults import OUT_OF_TOKENS, OVERFLOW, AdjustedError, ToolsRefusedError
from wikiskill.models.providers.http import HttpChatModel
from wikiskill.models.providers.refusals import lower_reply_limit, refuses_tools, shorter_replies
from wikiskill.models.providers.wire import read_completion, request_body

_COMPLAINTS = {
    "temperature": r"temperature",
    "response_format": r"response_format|json_schema|grammar|structured output",
}
_UNKNOWN = r"(?i)unsupported|not supported|unknown|unrecognized|not (?:allowed|permitted)|extra"


class OpenAIChat(HttpChatModel):
    """A chat model on a server that offers OpenAI chat completions."""

    responses: Callable[[], OwnChatModel] | None = None
    """Makes a client for the same server's Responses API, should it ask for that."""
    _successor: OwnChatModel | None = PrivateAttr(None)
    _refused: set[str] = PrivateAttr(default_factory=set)
    _longest_reply: int = PrivateAttr(10**9)

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        if self._successor:
            return await self._successor.complete(messages, options)
        reply = await self.post(self._body(messages, options))
        message = read_completion(reply)
        read = message.usage_metadata["input_tokens"] if message.usage_metadata else 0
        sent = sum(len(message.text) for message in messages)
        if reply.get("system_fingerprint") == "fp_ollama" and 0 < read < sent / 7 - 500:
            raise RunError(
                f"Ollama silently cut the prompt to {read} tokens. Use the spec "
                f"ollama:{self.model}, which sets the context size"
            )
        return message

    def _body(self, messages: list[BaseMessage], options: Options) -> dict[str, Any]:
        refused = self._refused
        if "anyOf" in refused and "anyOf" in (options.json_schema or {}):
            options = options.model_copy(update={"json_schema": {"type": "object"}})
        body = {"model": self.model, **request_body(messages, options)}
        limit_name = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body[limit_name] = min(body.pop("max_tokens"), self._longest_reply)
        if refused:
            body["messages"] = [_without(message, refused) for message in body["messages"]]
        return _without(body, refused)

    def refused(self, body: dict[str, Any], message: str) -> RunError | None:
        if OUT_OF_TOKENS.search(message):
            return None
        if "/v1/responses" in message and self.responses:
            self._successor = self._successor or self.responses()
            return AdjustedError("it asked for the Responses API, which is used from now on")
        asked = body.get("max_tokens") or body.get("max_completion_tokens") or 0
        if limit := lower_reply_limit(asked, message):
            self._longest_reply = limit
            return AdjustedError(shorter_replies(limit))
        if OVERFLOW.search(message):
            return None
        if change := self._fewer_parameters(body, message):
            return AdjustedError(change)
        if "tools" in body and refuses_tools(message):
            return ToolsRefusedError(message)
        return None

    def _fewer_parameters(self, body: dict[str, Any], message: str) -> str:
        complaints = dict(_COMPLAINTS)
        if re.search(_UNKNOWN, message):
            echoed = {name for sent in body["messages"] for name in sent if "reasoning" in name}
            complaints |= {name: rf"\b{name}\b" for name in echoed}
            complaints |= {name: name for name in ("max_completion_tokens", "max_tokens")}
        sent = {*body, *(name for earlier in body["messages"] for name in earlier)}
        for name, complaint in complaints.items():
            if name in sent and re.search(complaint, message, re.I):
                if name == "response_format" and "anyOf" in body[name]["json_schema"]["schema"]:
                    self._refused.add("anyOf")
                    return "it refused a choice of schemas, so a tool call may be any JSON object"
                self._refused.add(name)
                outcome = "renamed" if name == "max_tokens" else "left out"
                return f"it refused `{name}`, which is {outcome}"
        return ""


def _without(fields: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}
