"""What a prompt holds besides the skill and the latest observation: the state, or a baseline."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any

from wikiskill.core.errors import RunError, missing_extra
from wikiskill.core.prompts import Prompts
from wikiskill.models.messages import user
from wikiskill.models.model import Model
from wikiskill.util.text import one_line

MATCHED_BUDGET = 1800
"""Characters of history for the baselines that are matched to a state's size."""


class StateOnly:
    """The context policy that shows the state and no past turns. The baselines extend it."""

    keeps_state = True

    def __init__(self, model: Model, prompts: Prompts) -> None:
        self.model = model
        self.prompts = prompts
        self.turns: deque[str] = deque()

    def add(self, turn: str) -> None: ...

    async def past(self) -> str:
        return "\n".join(self.turns)


class FullHistory(StateOnly):
    """A baseline that shows every past turn, and no state."""

    keeps_state = False

    def add(self, turn: str) -> None:
        self.turns.append(turn)


class StateAndHistory(FullHistory):
    """A baseline that shows both the state and every past turn."""

    keeps_state = True


class Window(FullHistory):
    """A baseline that shows the latest turns that fit in `MATCHED_BUDGET` characters."""

    def add(self, turn: str) -> None:
        self.turns.append(turn)
        while sum(map(len, self.turns)) > MATCHED_BUDGET:
            self.turns.popleft()


class Summary(FullHistory):
    """A prose summary, rewritten every few turns, and the latest turns in full."""

    recent = 3
    refresh = 5
    cap: int | None = None
    summary = ""

    async def past(self) -> str:
        if len(self.turns) >= self.recent + self.refresh:
            old = [self.turns.popleft() for _ in range(self.refresh)]
            prompt = self.prompts.render(
                "agent/state_summary", summary=self.summary, turns=old, cap=self.cap
            )
            reply = await self.model.ask([user(prompt)])
            if not reply.failure:
                self.summary = reply.text[: self.cap]
        lines = [f"Summary: {self.summary}"] if self.summary else []
        return "\n".join([*lines, *self.turns])


class CappedSummary(Summary):
    """A summary baseline whose summary is cut to about the size of a state."""

    recent = 1
    refresh = 3
    cap = MATCHED_BUDGET * 2 // 3


class Compressed(FullHistory):
    """A baseline that shows the history compressed by LLMLingua."""

    async def past(self) -> str:
        text = "\n".join(self.turns)
        if len(text) <= MATCHED_BUDGET:
            return text
        result = await asyncio.to_thread(
            _compressor().compress_prompt, list(self.turns), target_token=MATCHED_BUDGET // 4
        )
        return str(result["compressed_prompt"])[-MATCHED_BUDGET:]


@cache
def _compressor() -> Any:
    try:
        from llmlingua import PromptCompressor
    except ImportError:
        raise missing_extra("The llmlingua baseline", "llmlingua") from None
    try:
        return PromptCompressor(
            "openai-community/gpt2", device_map="cpu", model_config={"trust_remote_code": False}
        )
    except OSError as error:
        raise RunError(
            "LLMLingua could not download GPT-2 or tiktoken's token table. Connect once, or point "
            f"HF_HOME and TIKTOKEN_CACHE_DIR at copies. ({one_line(str(error))})"
        ) from None


CONTEXTS: dict[str, Callable[[Model, Prompts], StateOnly]] = {
    "state": StateOnly,
    "history": FullHistory,
    "summary": Summary,
    "state+history": StateAndHistory,
    "window": Window,
    "capped-summary": CappedSummary,
    "llmlingua": Compressed,
}
