"""DeepSeek wants its reasoning back in a tool loop, and its LangChain package leaves that out."""

from typing import Any

from langchain_deepseek import ChatDeepSeek


class DeepSeekChat(ChatDeepSeek):
    """The package's chat model, which also returns `reasoning_content`."""

    def _get_request_payload(self, input_: Any, **options: Any) -> dict[str, Any]:
        payload: dict[str, Any] = super()._get_request_payload(input_, **options)
        messages = self._convert_input(input_).to_messages()
        for sent, message in zip(payload["messages"], messages, strict=True):
            if "reasoning_content" in message.additional_kwargs:
                sent["reasoning_content"] = message.additional_kwargs["reasoning_content"]
        return payload
