"""One role's line to its provider: each request is metered, throttled and retried."""

import asyncio
import random
from collections.abc import Sequence

import langsmith
from langchain_core.language_models import BaseChatModel

from wikiskill.core.errors import (
    ContentRefusedError,
    InputError,
    OverflowedError,
    RunError,
    TransientError,
)
from wikiskill.core.settings import Role
from wikiskill.models import faults
from wikiskill.models.base import Options, OwnChatModel
from wikiskill.models.budget import Budget
from wikiskill.models.messages import Message, Reply, from_langchain, to_langchain
from wikiskill.models.prices import cost_of, price_of
from wikiskill.models.specs import check_key
from wikiskill.models.throttle import Throttle
from wikiskill.util.json_text import to_json
from wikiskill.util.redact import Redactor
from wikiskill.util.text import CHARS_PER_TOKEN

FIRST_WAIT, LONGEST_WAIT, LONGEST_RETRY_AFTER = 0.25, 30.0, 300.0


class Channel:
    """Sends one role's requests under the budget, and turns provider faults into ours."""

    def __init__(
        self, chat: BaseChatModel, role: Role, budget: Budget, retries: int, width: int
    ) -> None:
        self.chat = chat
        self.role = role
        self.budget = budget
        self.meter = budget.meter
        self.retries = retries
        self.price = price_of(role)
        self.throttle = Throttle(1 if (role.spec or "").startswith("local:") else width)
        provider = (role.spec or "").partition(":")[0].upper()
        self.redact = Redactor([role.key_variable or f"{provider}_API_KEY"], guess=False)
        self._broken: RunError | None = None
        self._ready = self._reached = False

    async def send(self, messages: Sequence[Message], options: Options) -> Reply:
        failures = 0
        while True:
            try:
                return await self._send_once(messages, options)
            except faults.AdjustedError:
                continue
            except TransientError as error:
                failures += 1
                # A server that was never there is more likely a typing error than an outage.
                absent = not self._reached and "cannot reach" in str(error) and failures > 2
                if failures > self.retries or absent or error.retry_after > LONGEST_RETRY_AFTER:
                    raise self._give_up(f"{error} ({failures} tries). Check the server") from None
                wait = min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
                await asyncio.sleep(max(wait, error.retry_after))

    async def _send_once(self, messages: Sequence[Message], options: Options) -> Reply:
        if not self._ready:
            self._get_ready()
        size = self._bytes(messages, options)
        # No token is shorter than a byte, so this cannot be exceeded.
        worst = cost_of(self.price, size, options.max_tokens)
        async with self.throttle as sent_at:
            if self._broken:
                raise self._broken
            async with self.budget.charge(worst) as bill:
                try:
                    reply = await self._invoke(messages, options)
                except Exception as raw:
                    error = faults.from_exception(raw)
                    if not isinstance(error, faults.UnansweredError):
                        bill.cost = 0.0
                    if isinstance(error, TransientError) and error.rate_limit:
                        self.throttle.rate_limited(sent_at)
                    handled = (
                        TransientError,
                        OverflowedError,
                        ContentRefusedError,
                        faults.ToolsRefusedError,
                        InputError,
                    )
                    raise error if isinstance(error, handled) else self._give_up(error) from None
                written = len(reply.text + reply.reasoning) + sum(len(c.text) for c in reply.calls)
                bill.input_tokens = reply.input_tokens or size // CHARS_PER_TOKEN
                bill.output_tokens = reply.output_tokens or written // CHARS_PER_TOKEN
                bill.cost = cost_of(self.price, bill.input_tokens, bill.output_tokens)
            self._reached = True
            self.throttle.succeeded()
        tokens = {"input_tokens": bill.input_tokens, "output_tokens": bill.output_tokens}
        return Reply(**self.redact.within(reply.model_dump()) | tokens)

    def _get_ready(self) -> None:
        check_key(self.role)
        if isinstance(self.chat, OwnChatModel):
            with self.meter.progress.paused():
                self.chat.load()
        self._ready = True

    async def _invoke(self, messages: Sequence[Message], options: Options) -> Reply:
        converted = [to_langchain(message) for message in messages]
        if isinstance(self.chat, OwnChatModel):
            return from_langchain(await self.chat.complete(converted, options))
        tools = [{"type": "function", "function": tool.model_dump()} for tool in options.tools]
        limited = self.chat
        if "max_tokens" in type(limited).model_fields:
            limited = limited.model_copy(update={"max_tokens": options.max_tokens})
        try:
            chat = limited.bind_tools(tools) if tools else limited
        except NotImplementedError:
            raise faults.ToolsRefusedError from None
        # An inherited LANGSMITH_TRACING=true would upload the user's tasks.
        with langsmith.tracing_context(enabled=False):
            return from_langchain(
                await asyncio.wait_for(chat.ainvoke(converted), self.role.timeout)
            )

    @staticmethod
    def _bytes(messages: Sequence[Message], options: Options) -> int:
        extras = [options.json_schema, *(tool.parameters for tool in options.tools)]
        return len(to_json([messages, extras]).encode(errors="replace"))

    def _give_up(self, cause: object) -> RunError:
        hint = (
            f" in {self.role.key_variable or 'its key_variable'}"
            if str(cause).endswith("API key")
            else ""
        )
        self._broken = RunError(
            self.redact(f"{self.role.spec}: {str(cause).rstrip('.')}{hint}. ")
            + "Nothing was scored wrongly; the same command resumes."
        )
        return self._broken
