"""LangChain callbacks that put the model calls inside a user's graph under the budget."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.callbacks import AsyncCallbackHandler, BaseCallbackHandler

from wikiskill.core.errors import InputError, WikiskillError
from wikiskill.core.settings import Price, Role
from wikiskill.models.budget import Budget
from wikiskill.models.messages import from_langchain
from wikiskill.models.meter import Bill
from wikiskill.models.prices import cost_of, price_of
from wikiskill.util.text import CHARS_PER_TOKEN

LONGEST_REPLY = 8192
"""Tokens, for a model that states no limit."""

# LangChain would log each stop at a cap as a fault in our callbacks.
logging.getLogger("langchain_core.callbacks.manager").addFilter(
    lambda record: not any(name in str(record.args) for name in ("FromAsyncNodes", "FromThreads"))
)


@contextlib.asynccontextmanager
async def billed(budget: Budget, price: Price | None) -> AsyncIterator[list[Any]]:
    ledger = Ledger(budget, price)
    try:
        yield [FromAsyncNodes(ledger), FromThreads(ledger)]
    finally:
        for run in list(ledger.open):
            await ledger.end(run, None)
        if ledger.stop:  # A graph's retries and fallbacks may have swallowed it.
            raise ledger.stop
    if not ledger.calls:  # It calls its model in some other way.
        async with budget.charge(cost_of(price)):
            pass


class Ledger:
    """The model calls of one attempt."""

    def __init__(self, budget: Budget, price: Price | None) -> None:
        self._budget, self._price = budget, price
        self.loop = asyncio.get_running_loop()
        self.open: dict[UUID, tuple[Price | None, float | None]] = {}
        self.calls = 0
        self.stop: WikiskillError | None = None

    @property
    def is_on_our_loop(self) -> bool:
        try:
            return asyncio.get_running_loop() is self.loop
        except RuntimeError:
            return False

    async def start(self, run: UUID, messages: Any, metadata: dict[str, Any]) -> None:
        spec = f"{metadata.get('ls_provider')}:{metadata.get('ls_model_name')}"
        price = self._price or _listed_price(spec)
        if price and self.calls:  # `call` is the price of a whole run.
            price = price.model_copy(update={"call": 0})
        tokens = len(str(messages)) // CHARS_PER_TOKEN
        worst = cost_of(price, tokens, metadata.get("ls_max_tokens") or LONGEST_REPLY)
        try:
            if price is None and self._budget.max_cost is not None:
                raise InputError(
                    f"A cap on cost needs the price of {spec}, which is unknown. Give it in "
                    "wikiskill.yaml, as in `agent_price: {input: 1, output: 4}`."
                )
            await self._budget.admit(worst)
        except WikiskillError as error:
            self.stop = error
            raise
        self.calls += 1
        self.open[run] = price, worst

    async def end(self, run: UUID, response: Any) -> None:
        if run not in self.open:
            return
        price, worst = self.open.pop(run)
        bill = Bill(worst)
        if response and (usage := response.generations[0][0].message.usage_metadata):
            tokens = usage["input_tokens"], usage["output_tokens"]
            reply = from_langchain(response.generations[0][0].message)
            cache = reply.cached_tokens, reply.cache_write_tokens
            bill = Bill(cost_of(price, *tokens, *cache), *tokens)
        await self._budget.settle(worst, bill)


@cache
def _listed_price(spec: str) -> Price | None:
    return price_of(Role(spec=spec))


class FromAsyncNodes(AsyncCallbackHandler):
    """For `ainvoke`."""

    raise_error = True

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    async def on_chat_model_start(self, serialized: Any, messages: Any, **more: Any) -> None:
        if self._ledger.is_on_our_loop:
            await self._ledger.start(more["run_id"], messages, more.get("metadata") or {})

    async def on_llm_end(self, response: Any, **more: Any) -> None:
        if self._ledger.is_on_our_loop:
            await self._ledger.end(more["run_id"], response)

    async def on_llm_error(self, error: BaseException, **more: Any) -> None:
        await self.on_llm_end(None, run_id=more["run_id"])


class FromThreads(BaseCallbackHandler):
    """For `invoke`, where LangChain would only log what an async handler raises."""

    raise_error = run_inline = True

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def on_chat_model_start(self, serialized: Any, messages: Any, **more: Any) -> None:
        if not self._ledger.is_on_our_loop:
            start = self._ledger.start(more["run_id"], messages, more.get("metadata") or {})
            asyncio.run_coroutine_threadsafe(start, self._ledger.loop).result()

    def on_llm_end(self, response: Any, **more: Any) -> None:
        if not self._ledger.is_on_our_loop:
            end = self._ledger.end(more["run_id"], response)
            asyncio.run_coroutine_threadsafe(end, self._ledger.loop).result()

    def on_llm_error(self, error: BaseException, **more: Any) -> None:
        self.on_llm_end(None, run_id=more["run_id"])
