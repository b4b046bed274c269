"""A model from its maker's LangChain package, or one that a Python caller passed."""

import asyncio
import importlib
import importlib.util
import re
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

import langsmith
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from pydantic import PrivateAttr, SecretStr

from wikiskill.core.errors import InputError, RunError
from wikiskill.core.settings import Role
from wikiskill.models import faults
from wikiskill.models.base import Options, OwnChatModel
from wikiskill.models.limits import reply_limit
from wikiskill.models.messages import has_images, with_whole_echo
from wikiskill.models.providers.caching import FirstWriter, marked
from wikiskill.models.providers.makers import ALSO_CALLED, Maker, maker_of
from wikiskill.models.providers.refusals import lower_reply_limit, refuses_tools, shorter_replies
from wikiskill.util.text import one_line

_OPTIONAL = {
    "temperature": r"temperature",
    "schema": r"response_format|json_schema|text\.format|Invalid schema",
    "cache": r"cache_control|cachePoint|prompt caching",
    "include": r"encrypted.content",
}
_AN_ADDRESS = re.compile(r"url|api_base|endpoint|client|proxy")
"""Two packages take `extra_body` as their own arguments, and a clone could redirect a key."""


class PackagedChat(OwnChatModel):
    """Gives a LangChain chat model each request's options, and learns which it refuses."""

    make: Callable[[], BaseChatModel]
    """Called on first use, since most packages want their key when they are built."""
    timeout: float
    maker: Maker | None = None
    sets_temperature: bool = True
    """A caller's own object keeps the one that it was given."""
    _refused: set[str] = PrivateAttr(default_factory=set)
    _longest_reply: int = PrivateAttr(10**9)
    _first_writer: FirstWriter = PrivateAttr(default_factory=FirstWriter)
    _opened: AsyncExitStack = PrivateAttr(default_factory=AsyncExitStack)

    @cached_property
    def chat(self) -> BaseChatModel:
        chat = self.make()
        # Old releases share one client across the process, so theirs has to stay open.
        if self.maker and self.maker.closer and not self.caveat():
            # This also builds a lazy client, before each request's copy would build its own.
            with suppress(AttributeError):  # A later release may rename it.
                self._opened.push_async_callback(attrgetter(self.maker.closer)(chat))
        return chat

    def load(self) -> None:
        _ = self.chat

    async def aclose(self) -> None:
        await self._opened.aclose()
        self.__dict__.pop("chat", None)

    def caveat(self) -> str:
        return self.maker.caveat() if self.maker else ""

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        profile = getattr(self.chat, "profile", None) or {}
        if has_images(messages) and profile.get("image_inputs") is False:
            raise faults.no_images()
        if profile.get("temperature") is False:
            self._refused.add("temperature")
        sent = set(_OPTIONAL) - self._refused
        options = options.model_copy(
            update={"max_tokens": min(options.max_tokens, self._longest_reply)}
        )
        try:
            return await self._send(messages, options)
        except Exception as raw:
            error = faults.from_exception(raw)
            if isinstance(error, faults.RejectedError):
                error = self._adjusted(str(raw), sent, options) or error
            raise error from None

    def _adjusted(self, message: str, sent: set[str], options: Options) -> RunError | None:
        if limit := lower_reply_limit(options.max_tokens, message):
            self._longest_reply = limit
            return faults.AdjustedError(shorter_replies(limit))
        for name in sorted(sent):
            if re.search(_OPTIONAL[name], message, re.I):
                self._refused.add(name)
                return faults.AdjustedError(f"it refused `{name}`, which is left out")
        return (
            faults.ToolsRefusedError(message) if options.tools and refuses_tools(message) else None
        )

    async def _send(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        chat, more = self._configured(options), self._schema(options)
        tools = [{"type": "function", "function": tool.model_dump()} for tool in options.tools]
        try:
            bound = chat.bind_tools(tools) if tools else chat
        except NotImplementedError:
            raise faults.ToolsRefusedError from None
        mark = self._cache_mark()
        async with self._first_writer.turn(messages if mark else []):
            # An inherited LANGSMITH_TRACING=true would upload the user's tasks.
            with langsmith.tracing_context(enabled=False):
                call = bound.ainvoke(marked(messages, mark, is_a_loop=bool(tools)), **more)
                reply = await asyncio.wait_for(call, self.timeout)
        return with_whole_echo(reply) if tools else reply

    def _configured(self, options: Options) -> BaseChatModel:
        changes: dict[str, Any] = dict.fromkeys(
            ("max_tokens", "max_output_tokens"), options.max_tokens
        )
        if self.sets_temperature:
            changes["temperature"] = options.temperature
        changes |= dict.fromkeys(self._refused & {"temperature", "include"})
        known = type(self.chat).model_fields
        changes = {name: value for name, value in changes.items() if name in known}
        return self.chat.model_copy(update=changes) if changes else self.chat

    def _schema(self, options: Options) -> dict[str, Any]:
        """The others get it in the prompt alone: their own modes refuse most of our schemas."""
        schema = options.json_schema or {}
        if "schema" in self._refused or schema.get("type") != "object":
            return {}
        if not getattr(self.chat, "use_responses_api", False):
            return {}
        wanted = {"type": "json_schema", "name": "reply", "schema": schema, "strict": False}
        return {"text": {"format": wanted}}

    def _cache_mark(self) -> str:
        return self.maker.cache_mark if self.maker and "cache" not in self._refused else ""


def packaged(name: str, role: Role, key: SecretStr | None) -> PackagedChat:
    provider = (role.spec or "").partition(":")[0]
    provider, maker = ALSO_CALLED.get(provider, provider), maker_of(role.spec or "")
    if maker and not importlib.util.find_spec(maker.package.replace("-", "_")):
        raise InputError(
            f"The provider '{provider}' is not installed. Run: pip install {maker.package}"
        )
    if not maker and (role.headers or role.extra_body or role.reasoning is not None):
        raise InputError(
            f"wikiskill cannot give '{provider}' extra_headers, extra_body or reasoning. Remove "
            "those, or pass a chat model from Python."
        )
    if provider in ("google_genai", "openrouter") and _AN_ADDRESS.search(" ".join(role.extra_body)):
        raise InputError("extra_body cannot name a server. Give the role a base_url.")
    arguments = {
        "max_tokens": reply_limit(role),
        "timeout": role.timeout,
        "max_retries": 0,  # Our own retries are counted against the caps.
        "base_url": role.base_url,
        "api_key": key,
        **(maker.arguments(role) if maker else {"temperature": role.temperature}),
    }
    given = {name: value for name, value in arguments.items() if value not in (None, {})}

    def make() -> BaseChatModel:
        try:
            chat: BaseChatModel = _construct(provider, model=name, **given)
        except ImportError as error:  # Its text names the package to install.
            raise InputError(f"The provider '{provider}' is not installed. {error}") from None
        except Exception as error:
            remedy = (
                f"Check {role.key_variable or maker.key_variable}" if maker else _remedy(provider)
            )
            cause = one_line(str(error), 600).rstrip(".")
            raise InputError(f"Cannot set up {role.spec}: {cause}. {remedy}.") from None
        return chat

    chat = PackagedChat(make=make, timeout=role.timeout, maker=maker)
    if not maker:  # So that a mistyped provider is found before a workspace is made.
        chat.load()
    return chat


def _remedy(provider: str) -> str:
    return (
        f"If '{provider}' has a LangChain package, install that. For any OpenAI-compatible "
        "server, use openai:NAME with --base-url"
    )


def _construct(provider: str, **options: Any) -> Any:
    from langchain.chat_models import init_chat_model

    if provider == "deepseek":
        from wikiskill.models.providers.deepseek import DeepSeekChat

        return DeepSeekChat(**options)
    if provider == "openrouter":
        chat: Any = init_chat_model(model_provider=provider, **options)
        # With `max_retries=0` its SDK falls back to retrying for an hour, unseen by the caps.
        chat.client.sdk_configuration.retry_config = None
        return chat
    try:
        return init_chat_model(model_provider=provider, **options)
    except ValueError as error:
        if "Unsupported" not in str(error) or not importlib.util.find_spec(f"langchain_{provider}"):
            raise
    # Released specs may name any installed `langchain-PROVIDER`, and LangChain lists only some.
    module = importlib.import_module(f"langchain_{provider}")
    class_name = min((name for name in dir(module) if name.startswith("Chat")), key=len)
    return getattr(module, class_name)(**options)
