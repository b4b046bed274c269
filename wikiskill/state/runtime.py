"""The step loop. Each prompt is the skill, the state and the latest observation."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from wikiskill.core.errors import InputError
from wikiskill.core.schema import Call, Tool, obj, string
from wikiskill.environments import FINISH, Environment, Outcome, step_limit
from wikiskill.models.messages import system, user
from wikiskill.models.scope import scope_within
from wikiskill.state.adapting import ProvisionalRules
from wikiskill.state.contexts import StateOnly
from wikiskill.state.history import Event, History
from wikiskill.state.replies import Decision, decide, reply_schema
from wikiskill.state.store import FaultError, StateStore, compact
from wikiskill.util.text import clip

TRIES = 3
STUCK_AFTER = 3
OBSERVATION_LIMIT = 8000

RECALL = Tool(
    name="recall", description="Search your past observations.", parameters=obj(query=string())
)


@dataclass
class Runtime:
    """Runs one episode in which the model keeps a JSON state in place of a chat history."""

    environment: Environment
    context: StateOnly
    store: StateStore
    history: History
    instructions: str
    """The task's instruction and the skills."""
    rules: ProvisionalRules | None = None
    on_prompt: Callable[[int, int], object] | None = None
    """Told the step and the characters of each prompt."""
    faults: Counter[str] = field(default_factory=Counter)
    step: int = 0
    observation: str = ""
    answer: str | None = None

    def __post_init__(self) -> None:
        store = self.store if self.context.keeps_state else None
        self.tools = list(self.environment.tools)
        if type(self.context) is StateOnly:
            self.tools.append(RECALL)
        if not self.environment.horizon:
            self.tools.append(FINISH)
        self._schema = reply_schema(store, self.tools, self.context.model.small)
        self._system = ""
        self._pending = ""
        self._actions = 0

    async def run(self, max_steps: int) -> str:
        """Plays until there is an answer. Returns why it could not, or nothing."""
        await self._begin()
        unusable = 0
        while self.answer is None:
            if self.step >= max_steps:
                return step_limit(max_steps)
            if self._actions == self.environment.horizon:
                return step_limit(self._actions)
            with scope_within(self.step):
                decision = await self._decide()
                unusable = 0 if decision else unusable + 1
                if unusable == STUCK_AFTER:
                    return f"{STUCK_AFTER * TRIES} replies in a row could not be used"
                if decision:
                    await self._act(decision)
        return ""

    async def _begin(self) -> None:
        opening = await self.environment.reset()
        self.observation = self._pending = opening
        if not await self._resume():
            self.history.append(
                {"event": "start", "step": 0, "state": self.store.state, "observation": opening}
            )
        self._system = self.context.prompts.render(
            "agent/state",
            instructions=self.instructions,
            environment=self.environment.instructions,
            task="" if self.environment.horizon else opening,
            tools=self.tools,
            keeps_state=self.context.keeps_state,
            schema="" if self.store.is_residual else compact(self.store.schema),
        )
        if not self.environment.horizon and self.step == 0:
            self.observation = self._pending = "You have not acted yet."

    async def _resume(self) -> bool:
        """Take up a saved run, if there is one."""
        self.history.drop_torn_line()
        saved = deque(self.history.states(), maxlen=1)
        open_call = None
        for event in self.history.events():
            is_start = event["event"] == "start"
            if is_start and event["observation"] != self.history.redact(self.observation):
                raise InputError(
                    f"{self.history.path} belongs to another task. Save this one elsewhere."
                )
            if event["event"] == "intent":
                open_call = Call(**event["action"])
            elif event["event"] == "result" and open_call:
                # A simulated world is rebuilt by replay. A real one is still as we left it.
                if self.environment.horizon and _reached_environment(event):
                    await self.environment.step(open_call)
                self._apply_result(open_call, event)
                open_call = None
            elif event["event"] == "rule" and self.rules:
                self.rules.kept.append(event["rule"])
        if open_call:
            self._report_unknown(open_call)
        if saved:
            self.store.adopt(saved[0])
        return bool(saved)

    def _report_unknown(self, call: Call) -> None:
        observation = (
            f"The run was interrupted during {clip(call.text, 300)}. Its outcome is unknown: "
            f"check before repeating it. Before that you saw:\n{self._pending}"
        )
        outcome = Outcome(observation=observation, ok=False).model_dump()
        result = {"event": "result", "step": self.step + 1, "unknown": True, **outcome}
        self.history.append(result)
        self._apply_result(call, result)

    async def _decide(self) -> Decision | None:
        state = self.store.render() if self.context.keeps_state else ""
        rules = self.rules.render() if self.rules else ""
        latest = f"Observation: {clip(self.observation, OBSERVATION_LIMIT)}"
        prompt = "\n\n".join(filter(None, (state, rules, await self.context.past(), latest)))
        retry_note = ""
        for _ in range(TRIES):
            if self.on_prompt:
                self.on_prompt(self.step, len(self._system) + len(prompt) + len(retry_note))
            messages = [system(self._system), user(prompt + retry_note)]
            reply = await self.context.model.ask(messages, schema=self._schema)
            try:
                decision = decide(reply, self.store, self.context.keeps_state, self.tools)
            except FaultError as fault:
                self.faults[fault.kind] += 1
                self.history.append(
                    {"event": "fault", "step": self.step, "kind": fault.kind, "error": str(fault)}
                )
                retry_note = f"\n\nYour last reply changed nothing. {fault}"
            else:
                self.context.add(f"{latest}\nReply: {reply.text}")
                return decision
        return None

    async def _act(self, decision: Decision) -> None:
        call = decision.call
        step = self.step + 1
        intent = {
            "reasoning": decision.reasoning,
            "patch": decision.patch,
            "action": call.model_dump(exclude={"id"}),
        }
        self.history.append({"event": "intent", "step": step, **intent})
        outcome = await self._perform(call)
        result: Event = {
            "event": "result",
            "step": step,
            "recalled": call.tool == RECALL.name,
            **outcome.model_dump(),
        }
        self.history.append(result)
        if outcome.ok:  # A refused action must leave no false state behind.
            self.store.state = decision.state
        self._apply_result(call, result)
        if self.rules:
            rule = await self.rules.consider(call, outcome)
            if rule:
                self.history.append({"event": "rule", "step": step, "rule": rule})

    def _apply_result(self, call: Call, result: Event) -> None:
        self.step = result["step"]
        self.observation = result["observation"]
        if _reached_environment(result):
            self._actions += 1
        if result.get("recalled"):  # The observation that prompted it still waits for an action.
            self.observation = f"{self._pending}\n\nRecalled:\n{self.observation}"
        else:
            self._pending = self.observation
        if result["done"]:
            self.answer = result["observation"]
        elif not result["ok"] and not result.get("unknown"):
            self.observation = (
                f"(Refused, and its patch undone: {clip(call.text, 300)})\n{self.observation}"
            )
        elif not self.environment.horizon and _reached_environment(result):
            self.observation = f"(Result of {clip(call.text, 300)})\n{self.observation}"

    async def _perform(self, call: Call) -> Outcome:
        if call.tool == RECALL.name:
            return Outcome(observation=self.history.recall(call.arguments["query"]))
        if call.tool == FINISH.name:
            return Outcome(observation=call.arguments["answer"], done=True)
        return await self.environment.step(call)


def _reached_environment(result: Event) -> bool:
    return not result.get("recalled") and not result.get("unknown")
