"""What our own chat models share: they are async only, and take each request's options."""

from abc import abstractmethod
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import ConfigDict

from wikiskill.core.record import Record
from wikiskill.core.schema import Schema, Tool
from wikiskill.util.concurrency import block


class Options(Record):
    """The sampling settings, tools and output constraints of one model request."""

    max_tokens: int
    temperature: float | None = None
    seed: int = 0
    json_schema: Schema | None = None
    tools: tuple[Tool, ...] = ()
    choices: tuple[str, ...] = ()
    """The only replies allowed, for a model that can be held to a grammar."""
    lead_in: str = ""
    """Words that such a model has already said when it chooses. They are no part of the reply."""


class OwnChatModel(BaseChatModel):
    """The base of the LangChain chat models in this package. Subclasses implement `complete`."""

    model_config = ConfigDict(defer_build=True)

    @abstractmethod
    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage: ...

    def load(self) -> None:
        """Slow set-up before the first call, such as a download."""

    def caveat(self) -> str:
        """What the user should know before the first call, if anything."""
        return ""

    async def aclose(self) -> None: ...

    @property
    def _llm_type(self) -> str:
        return type(self).__name__

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **kwargs: Any) -> ChatResult:
        options = Options.model_validate({"max_tokens": 1024} | kwargs)
        return ChatResult(
            generations=[ChatGeneration(message=await self.complete(messages, options))]
        )

    def _generate(self, messages: list[BaseMessage], *_: Any, **kwargs: Any) -> ChatResult:
        async def once() -> ChatResult:
            try:
                return await self._agenerate(messages, **kwargs)
            finally:
                await self.aclose()

        return block(once())


def ai_message(text: str, input_tokens: Any, output_tokens: Any, **fields: Any) -> AIMessage:
    given = int(input_tokens or 0)
    written = int(output_tokens or 0)
    usage = {"input_tokens": given, "output_tokens": written, "total_tokens": given + written}
    return AIMessage(text, usage_metadata=usage, **fields)
