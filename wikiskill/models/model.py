"""A model as the rest of the package sees it: ask, and get a whole reply that is paid for once."""

from collections.abc import Sequence

from wikiskill.clients.registry import client_named
from wikiskill.core.errors import RunError
from wikiskill.core.schema import Schema, Tool
from wikiskill.core.settings import Role
from wikiskill.models.base import Options
from wikiskill.models.cache import Cache
from wikiskill.models.channel import Channel
from wikiskill.models.faults import ToolsRefusedError
from wikiskill.models.limits import context_of, is_small, reply_limit
from wikiskill.models.messages import (
    CUT_OFF,
    EMPTY,
    Message,
    Reply,
    as_json_turns,
    user,
    with_json_call,
)
from wikiskill.models.scope import call_key
from wikiskill.util.hashing import digest
from wikiskill.util.text import CHARS_PER_TOKEN

TRIES_WHEN_CUT_OFF, TRIES_WHEN_EMPTY = 3, 5


def fingerprint_of(role: Role) -> str:
    """Covers the settings that decide a model's replies."""
    parts = [role.spec, role.base_url, role.temperature, context_of(role), reply_limit(role)]
    # Only where they are set, so that saved workspaces keep their scores.
    later = role.model_dump(include={"reasoning", "extra_body"}, exclude_defaults=True)
    return digest(*parts, role.tools, *([later] if later else []))


class Model:
    """One role's model. It caches replies, and retries those that are empty or cut off."""

    def __init__(self, channel: Channel, cache: Cache | None = None) -> None:
        role = channel.role
        self.channel = channel
        self._cache = cache or Cache()
        self.spec = role.spec or ""
        self.context = context_of(role)
        self.max_tokens = reply_limit(role)
        self.small = is_small(role)
        self.fingerprint = fingerprint_of(role)
        # The embedded model's chat template may drop tools without an error.
        no_tools = role.tools == "json" or self.spec.startswith("local:") or client_named(self.spec)
        self._native_tools: bool | None = False if no_tools else None
        if not no_tools and getattr(channel.chat, "maker", None):
            self._native_tools = True  # Asking again in another form would change the conversation.

    @property
    def prompt_chars(self) -> int:
        """How much text a prompt may hold and still leave room for the reply."""
        return max(self.context - self.max_tokens, self.context // 4) * CHARS_PER_TOKEN

    async def ask(
        self,
        messages: Sequence[Message],
        *,
        schema: Schema | None = None,
        tools: Sequence[Tool] = (),
        choices: Sequence[str] = (),
        lead_in: str = "",
        max_tokens: int | None = None,
        only: Sequence[Tool] = (),
    ) -> Reply:
        """`only` narrows JSON turns. Native tools must stay the same throughout a conversation."""
        replies = [lead_in + choice for choice in choices]
        offered = [tool.model_dump() for tool in only or tools]
        key = call_key(self.fingerprint, messages, schema, offered, replies)
        if saved := await self._cache.recall(key):
            return Reply(**saved)
        options = Options(
            max_tokens=min(max_tokens or self.max_tokens, self.max_tokens),
            temperature=self.channel.role.temperature,
            seed=int(key[:7], 16),
            json_schema=schema,
            tools=tuple(tools),
            choices=tuple(choices),
            lead_in=lead_in,
        )
        if tools:
            reply = await self._with_tools(messages, options, only or tools)
        else:
            reply = await self._whole_reply(messages, options)
        await self._cache.remember(key, reply.model_dump(exclude_defaults=True))
        return reply

    async def check(self) -> bool:
        """Whether the provider answers at all. Never cached."""
        # A budget for thinking has to fit inside the limit.
        limit = self.max_tokens if self.channel.role.extra_body else 16
        options = Options(max_tokens=limit, temperature=self.channel.role.temperature)
        reply = await self.channel.send([user("Reply with the word OK.")], options)
        return reply.failure != EMPTY

    async def aclose(self) -> None:
        await self.channel.chat.aclose()

    async def _with_tools(
        self, messages: Sequence[Message], options: Options, offered: Sequence[Tool]
    ) -> Reply:
        if tried_native := self._native_tools is not False:
            try:
                reply = await self._whole_reply(messages, options)
                if reply.calls:
                    self._native_tools = True
                if self._native_tools or reply.failure:
                    return reply
            except ToolsRefusedError:
                self._native_tools = False
        turn = {"anyOf": [tool.call_schema for tool in offered]}
        as_json = options.model_copy(update={"tools": (), "json_schema": turn})
        reply = await self._whole_reply(as_json_turns(messages, offered), as_json)
        reply = reply if reply.failure else with_json_call(reply, len(messages))
        if reply.calls:  # It ignored native tools and took these.
            self._native_tools = False
        if tried_native and self._native_tools is False:
            self.channel.announce("it takes no native tool calls, so they are written as JSON")
        return reply

    async def _whole_reply(self, messages: Sequence[Message], options: Options) -> Reply:
        role, failures = self.channel.role, []
        while (reply := await self.channel.send(messages, options)).failure:
            failures.append(reply.failure)
            # With a fixed limit and no randomness, another try would end at the same place.
            is_hopeless = reply.failure == CUT_OFF and role.max_tokens and role.temperature == 0
            if is_hopeless or failures.count(CUT_OFF) == TRIES_WHEN_CUT_OFF:
                break
            if failures.count(EMPTY) == TRIES_WHEN_EMPTY:
                if await self.check():  # The server works, so this prompt is the cause.
                    break
                raise RunError(
                    f"{self.spec} returns only empty replies. Check the server; "
                    "the same command resumes."
                )
            if reply.failure == CUT_OFF and role.max_tokens is None:
                longer = min(options.max_tokens * 2, self.context // 2)
                options = options.model_copy(update={"max_tokens": longer})
        return reply
