"""One conversation with a simulated customer, scored by the database that it leaves."""

import contextlib
import json

from wikiskill.core.errors import RunError
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.environments import EnvironmentContext, Outcome
from wikiskill.environments.toolbox import RefusedError, Toolbox
from wikiskill.graders.judge import Judge
from wikiskill.models.messages import Message, system, user
from wikiskill.suites.tau.airline import Airline
from wikiskill.suites.tau.common import Domain
from wikiskill.suites.tau.retail import Retail

DOMAINS = {"retail": Retail, "airline": Airline}
FAREWELL = "###STOP###"


class CustomerService(Toolbox):
    """A tau-bench environment: a domain's tools, and a customer played by a model."""

    needs_customer = True
    horizon = 60

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        assert context.customer
        self._task = task
        self._root = context.root
        self._customer, self._prompts = context.customer()
        self.domain = self._fresh_domain()
        super().__init__("", [self.respond, *self.domain._tools()])
        policy = (context.root / task.hidden["policy"]).read_text(encoding="utf-8")
        self.instructions = f"{policy}\n\nUse `respond` to speak to the customer."
        script = self._prompts.render(
            "judge/customer", scenario=task.data["scenario"], farewell=FAREWELL
        )
        self._dialogue: list[Message] = [system(script)]

    async def reset(self) -> str:
        return (await self.respond("Hello, how can I help?")).observation

    async def respond(self, message: str) -> Outcome:
        """Say something to the customer, and hear the reply."""
        self._dialogue.append(user(message))
        reply = await self._customer.ask(self._dialogue)
        if reply.failure:
            raise RunError(
                f"The simulated customer failed: {reply.failure}. Set a stronger `judge` model."
            )
        self._dialogue.append(reply.message)
        return Outcome(observation=f"Customer: {reply.text}", done=FAREWELL in reply.text)

    async def grade(self, answer: str) -> Grade:
        data = self._task.data
        gold = self._fresh_domain()
        for action in data["actions"]:
            with contextlib.suppress(RefusedError):  # Some gold actions are look-ups meant to fail.
                getattr(gold, action["name"])(**action["arguments"])
        wrong = []
        for name, expected in gold.database.items():
            actual = self.domain.database[name]
            keys = sorted({*expected, *actual})
            wrong += [key for key in keys if expected.get(key) != actual.get(key)]
        if wrong:
            return Grade(
                score=0, feedback=f"The database ended up wrong at {', '.join(wrong[:5])}."
            )
        # The dialogue is the customer model's, so the agent speaks as its user.
        agent_turns = [turn["content"] for turn in self._dialogue if turn["role"] == "user"]
        said = " ".join(agent_turns).replace(",", "").lower()
        if unsaid := [fact for fact in data["must_say"] if fact.lower() not in said]:
            return Grade(score=0, feedback=f"The customer was never told: {', '.join(unsaid)}.")
        if data["assertions"]:
            return await self._check_assertions()
        return Grade(score=1, feedback="Correct.")

    async def _check_assertions(self) -> Grade:
        assertions = " ".join(self._task.data["assertions"])
        rubric = f"Score 1 only if all of this is true of the conversation, else 0: {assertions}"
        turns = (
            f"{'Agent' if m['role'] == 'user' else 'Customer'}: {m['content']}"
            for m in self._dialogue[1:]
        )
        grade = await Judge(self._customer, self._prompts, rubric).grade(
            self._task, "\n".join(turns)
        )
        return Grade(score=grade.score == 1, feedback=grade.feedback)

    def _fresh_domain(self) -> Domain:
        database = json.loads((self._root / self._task.hidden["database"]).read_bytes())
        return DOMAINS[self._task.data["domain"]](database)
