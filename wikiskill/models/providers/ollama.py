"""Ollama's own API, the only one through which it can be told the context size."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from wikiskill.core.errors import OverflowedError, RunError, TransientError
from wikiskill.models.base import Options
from wikiskill.models.faults import AdjustedError, ToolsRefusedError, no_images
from wikiskill.models.messages import has_images
from wikiskill.models.providers.http import HttpChatModel
from wikiskill.models.providers.wire import read_message, request_body
from wikiskill.util.json_text import find_json

# Ordinary text never has more characters to a token than this.
MOST_CHARS_PER_TOKEN = 5


class OllamaChat(HttpChatModel):
    """A chat model on an Ollama server."""

    context: int
    think: bool | str | None = None

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        # Older servers ignore `truncate` and drop messages without a word, so we check as well.
        overflow = OverflowedError(f"the prompt is longer than {self.context} tokens")
        if sum(len(m.text) for m in messages) > self.context * MOST_CHARS_PER_TOKEN:
            raise overflow
        if has_images(messages):
            await self._check_vision()
        common = request_body(messages, options)
        for message in common["messages"]:
            if isinstance(message["content"], list):
                text, *images = message["content"]
                message["content"] = text["text"]
                message["images"] = [part["image_url"]["url"].partition(",")[2] for part in images]
            for call in message.get("tool_calls", ()):
                call["function"]["arguments"] = find_json(call["function"]["arguments"])
        body = {
            "model": self.model,
            "messages": common["messages"],
            "tools": common.get("tools"),
            "format": options.json_schema,
            "think": self.think,
            "stream": False,
            "truncate": False,
            "options": {
                "num_ctx": self.context,
                "num_predict": options.max_tokens,
                "temperature": options.temperature,
                "seed": options.seed,
            },
        }
        sent = {key: value for key, value in body.items() if value is not None}
        reply = await self.post(sent)
        if not isinstance(reply, dict) or not isinstance(reply.get("message"), dict):
            raise TransientError("the reply has no message")
        read = reply.get("prompt_eval_count") or 0
        if read >= self.context - 1:
            raise overflow
        is_lost_in_thought = reply["message"].get("thinking") and not reply["message"].get(
            "content"
        )
        if reply.get("done_reason") == "length" and is_lost_in_thought and "think" not in sent:
            self.think = False
            raise AdjustedError(
                "its thinking used up the reply, so that is turned off. To keep it, set the "
                "role's `reasoning` and a larger `context`"
            )
        return read_message(
            reply["message"], reply.get("done_reason"), read, reply.get("eval_count")
        )

    async def _check_vision(self) -> None:
        """Ollama drops an image without a word if the model cannot see."""
        shown = await self.post({"model": self.model}, self.url.removesuffix("chat") + "show")
        if isinstance(shown, dict) and "vision" not in shown.get("capabilities", ["vision"]):
            raise no_images()

    def refused(self, body: dict[str, Any], message: str) -> RunError | None:
        return ToolsRefusedError(message) if "does not support tools" in message else None
