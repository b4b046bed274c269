"""One role's line to its provider: each request is metered, throttled and retried."""

import asyncio
import random
from collections.abc import Sequence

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
from wikiskill.models.messages import (
    CUT_OFF,
    FILTERED,
    Message,
    Reply,
    from_langchain,
    to_langchain,
)
from wikiskill.models.prices import cost_of, price_of, worst_cost
from wikiskill.models.specs import check_key, key_variable_of
from wikiskill.models.throttle import Throttle
from wikiskill.util.json_text import to_json
from wikiskill.util.redact import Redactor
from wikiskill.util.text import CHARS_PER_TOKEN

FIRST_WAIT, LONGEST_WAIT, LONGEST_RETRY_AFTER = 0.25, 30.0, 300.0
MOST_TOKENS_AN_IMAGE = 50_000


class Channel:
    """Sends one role's requests under the budget, and turns provider faults into ours."""

    def __init__(
        self, chat: BaseChatModel, role: Role, budget: Budget, retries: int, width: int
    ) -> None:
        self.chat = _with_options(chat, role)
        self.role = role
        self.budget = budget
        self.meter = budget.meter
        self.retries = retries
        self.price = price_of(role)
        self.throttle = Throttle(1 if (role.spec or "").startswith("local:") else width)
        self.redact = Redactor([key_variable_of(role), *role.header_variables], guess=False)
        self._announced: set[str] = set()
        self._broken: RunError | None = None
        self._ready = self._reached = False

    async def send(self, messages: Sequence[Message], options: Options) -> Reply:
        failures = 0
        while True:
            try:
                reply = await self._send_once(messages, options)
                if reply.failure == FILTERED:
                    raise ContentRefusedError(f"{self.role.spec}: {FILTERED}")
                return reply
            except faults.AdjustedError as change:
                self.announce(str(change))
            except faults.CutOffError:
                return Reply(failure=CUT_OFF)
            except TransientError as error:
                failures += 1
                # A server that was never there is more likely a typing error than an outage.
                absent = not self._reached and "cannot reach" in str(error) and failures > 2
                if failures > self.retries or absent or error.retry_after > LONGEST_RETRY_AFTER:
                    raise self._give_up(f"{error} ({failures} tries). Check the server") from None
                wait = min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
                await asyncio.sleep(max(wait, error.retry_after))

    def announce(self, fallback: str) -> None:
        """A request that was weakened is no longer the one that the user set up."""
        if fallback not in self._announced:
            self._announced.add(fallback)
            self.meter.progress.note(f"Note on {self.role.spec}: {fallback}.")

    async def _send_once(self, messages: Sequence[Message], options: Options) -> Reply:
        if not self._ready:
            self._get_ready()
        size = self._bytes(messages, options)
        # No token is shorter than a byte, so this cannot be exceeded.
        worst = worst_cost(self.price, size, options.max_tokens)
        async with self.throttle as sent_at:
            if self._broken:
                raise self._broken
            async with self.budget.charge(worst) as bill:
                try:
                    reply = await self._invoke(messages, options)
                except Exception as raw:
                    error = faults.from_exception(raw)
                    if not isinstance(error, faults.UnansweredError | faults.CutOffError):
                        bill.cost = 0.0
                    if isinstance(error, TransientError) and error.rate_limit:
                        self.throttle.rate_limited(sent_at)
                    handled = (
                        TransientError,
                        OverflowedError,
                        ContentRefusedError,
                        faults.ToolsRefusedError,
                        faults.CutOffError,
                        InputError,
                    )
                    raise error if isinstance(error, handled) else self._give_up(error) from None
                written = len(reply.text + reply.reasoning) + sum(len(c.text) for c in reply.calls)
                bill.input_tokens = reply.input_tokens or size // CHARS_PER_TOKEN
                bill.output_tokens = reply.output_tokens or written // CHARS_PER_TOKEN
                cache = reply.cached_tokens, reply.cache_write_tokens
                bill.cost = cost_of(self.price, bill.input_tokens, bill.output_tokens, *cache)
            self._reached = True
            self.throttle.succeeded()
        tokens = {"input_tokens": bill.input_tokens, "output_tokens": bill.output_tokens}
        return Reply(**self.redact.within(reply.model_dump()) | tokens)

    def _get_ready(self) -> None:
        check_key(self.role)
        if caveat := self.chat.caveat():
            self.announce(caveat)
        with self.meter.progress.paused():
            self.chat.load()
        self._ready = True

    async def _invoke(self, messages: Sequence[Message], options: Options) -> Reply:
        converted = [to_langchain(message) for message in messages]
        return from_langchain(await self.chat.complete(converted, options))

    @staticmethod
    def _bytes(messages: Sequence[Message], options: Options) -> int:
        extras = [options.json_schema, *(tool.parameters for tool in options.tools)]
        images = [url for message in messages for url in message.get("images", ())]
        size = len(to_json([messages, extras]).encode(errors="replace"))
        return size - sum(map(len, images)) + MOST_TOKENS_AN_IMAGE * len(images)

    def _give_up(self, cause: object) -> RunError:
        hint = f" in {key_variable_of(self.role)}" if str(cause).endswith("API key") else ""
        self._broken = RunError(
            self.redact(f"{self.role.spec}: {str(cause).rstrip('.')}{hint}. ")
            + "Nothing was scored wrongly; the same command resumes."
        )
        return self._broken


def _with_options(chat: BaseChatModel, role: Role) -> OwnChatModel:
    if isinstance(chat, OwnChatModel):
        return chat
    from wikiskill.models.providers.packaged import PackagedChat

    return PackagedChat(make=lambda: chat, timeout=role.timeout, sets_temperature=False)
