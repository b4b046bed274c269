"""The state runtime as an agent in the learning loop."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.episode import EpisodeAgent
from wikiskill.agents.retrieval import with_retrieval
from wikiskill.core.schema import Call
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.environments import Environment
from wikiskill.skills.skill import Skills
from wikiskill.skills.state_schema import schema_of
from wikiskill.state.adapting import ProvisionalRules
from wikiskill.state.contexts import StateOnly
from wikiskill.state.history import History
from wikiskill.state.runtime import Runtime
from wikiskill.state.store import StateStore, compact
from wikiskill.system.process import fresh_folder


@dataclass
class StateAgent(EpisodeAgent):
    """Keeps a compact state in place of a transcript."""

    has_state = True

    adapt: bool = False

    @classmethod
    def build(cls, inputs: AgentInputs) -> Agent:
        agent = replace(cls.from_inputs(inputs), adapt=inputs.settings.adapt)
        return with_retrieval(agent, inputs.settings)

    async def play(self, environment: Environment, task: Task, skills: Skills) -> Attempt:
        folders = [
            f"The skill's files are in {name}" for name in self.skill_folders(skills, environment)
        ]
        with fresh_folder() as folder:
            runtime = Runtime(
                environment,
                StateOnly(self.model, self.prompts),
                StateStore(schema_of(skills)),
                History(folder / "history.jsonl"),
                "\n\n".join([self.instruction, skills.prompt, *folders]).strip(),
                ProvisionalRules(self.model, self.prompts) if self.adapt else None,
            )
            failure = await runtime.run(steps_allowed(environment, self.max_steps))
            return Attempt(
                answer=runtime.answer or "", steps=list(_steps(runtime.history)), failure=failure
            )


def steps_allowed(environment: Environment, otherwise: int) -> int:
    """An environment does not count recalls, so there is room for one before each action."""
    return 2 * environment.horizon if environment.horizon else otherwise


def _steps(history: History) -> Iterator[Step]:
    for event in history.events():
        if event["event"] == "intent":
            yield Step(kind="reasoning", text=event["reasoning"])
            yield Step(kind="state", text=compact(event["patch"]))
            yield Step(kind="action", text=Call(**event["action"]).text)
        elif event["event"] == "fault":
            yield Step(kind="error", text=f"{event['kind']}: {event['error']}")
        elif event["event"] == "rule":
            yield Step(kind="rule", text=event["rule"])
        else:
            yield Step(kind="observation", text=event["observation"])
