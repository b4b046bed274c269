"""Provisional rules: written after repeated failures, and kept for one episode only."""

from collections import deque

from wikiskill.core.errors import ReplyError
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import Call, obj, string
from wikiskill.environments import Outcome
from wikiskill.models.model import Model
from wikiskill.models.structured import ask_json
from wikiskill.util.text import one_line

FAILURES_A_RULE = 3
MOST_RULES = 5
RULE_CHARS = 200


class ProvisionalRules:
    """Rules that the agent's model writes for itself after refused actions, for one episode."""

    def __init__(self, model: Model, prompts: Prompts) -> None:
        self._model = model
        self._prompts = prompts
        self._failures: list[str] = []
        self.kept: deque[str] = deque(maxlen=MOST_RULES)

    def render(self) -> str:
        if not self.kept:
            return ""
        return "\n- ".join(["Provisional rules from this episode:", *self.kept])

    async def consider(self, call: Call, outcome: Outcome) -> str | None:
        if not outcome.ok:
            self._failures.append(f"{one_line(call.text)} -> {one_line(outcome.observation)}")
        if len(self._failures) < FAILURES_A_RULE or outcome.done:
            return None
        prompt = self._prompts.render("agent/state_rule", failures=self._failures, rules=self.kept)
        self._failures = []
        try:
            reply = await ask_json(self._model, prompt, obj(rule=string(minLength=3)), dict)
        except ReplyError:
            return None
        rule = one_line(reply["rule"], RULE_CHARS)
        self.kept.append(rule)
        return rule
