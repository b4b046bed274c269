"""A headless coding agent as a chat model, for people who have a subscription and no key."""

from langchain_core.messages import AIMessage, BaseMessage

from wikiskill.clients.registry import run_client
from wikiskill.clients.transcript import OVERFLOWED, REFUSED
from wikiskill.core.errors import ContentRefusedError, OverflowedError
from wikiskill.models.base import Options, OwnChatModel, ai_message
from wikiskill.models.faults import UnansweredError, no_images
from wikiskill.models.messages import has_images
from wikiskill.system.process import fresh_folder


class ClientChat(OwnChatModel):
    """A chat model that answers each request with one run of a coding client."""

    spec: str
    timeout: float

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        if has_images(messages):
            raise no_images()
        turns = "\n\n".join(f"<{m.type}>\n{m.content}\n</{m.type}>" for m in messages)
        prompt = (
            f"Write the next ai turn of this conversation. Use none of your own tools.\n\n{turns}"
        )
        with fresh_folder() as folder:
            seen = await run_client(self.spec, prompt, folder, self.timeout, as_agent=False)
        if seen.failure == OVERFLOWED:
            raise OverflowedError(seen.failure)
        if seen.failure == REFUSED:
            raise ContentRefusedError(f"{self.spec} gave no reply: {seen.failure}")
        if seen.failure:
            raise UnansweredError(seen.failure)
        return ai_message(seen.answer or "", seen.input_tokens, seen.output_tokens)
