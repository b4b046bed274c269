"""The tool-using agent, which keeps its whole transcript."""

from dataclasses import dataclass, replace

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.episode import EpisodeAgent
from wikiskill.agents.retrieval import with_retrieval
from wikiskill.clients.transcript import OVERFLOWED
from wikiskill.core.errors import OverflowedError, ReplyError
from wikiskill.core.schema import Call, Tool, choice, obj
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.environments import FINISH, Environment, Outcome, step_limit
from wikiskill.models.messages import system, tool_result, user
from wikiskill.skills.skill import Skills
from wikiskill.util.text import clip


@dataclass
class ToolAgent(EpisodeAgent):
    """Calls tools in a loop, with every earlier message in each prompt."""

    load_past: int | None = None
    """Past this many characters of skills, show descriptions and let the model load one."""

    @classmethod
    def build(cls, inputs: AgentInputs) -> Agent:
        agent = cls.from_inputs(inputs)
        if inputs.settings.retrieval == "load":
            return replace(agent, load_past=inputs.settings.skill_budget)
        return with_retrieval(agent, inputs.settings)

    async def play(self, environment: Environment, task: Task, skills: Skills) -> Attempt:
        on_demand = self.load_past is not None and len(skills.prompt) > self.load_past
        tools = list(environment.tools)
        if not environment.horizon:
            tools.append(FINISH)
        if on_demand:
            name = obj(name=choice(skills.names))
            tools.append(Tool(name="load_skill", description="Read a skill.", parameters=name))
        opening = self.prompts.render(
            "agent/tools",
            instruction=self.instruction,
            environment=environment.instructions,
            skills="" if on_demand else skills.prompt,
            catalogue=list(skills) if on_demand else [],
            folders=self.skill_folders(skills, environment),
        )
        messages = [system(opening), user(await environment.reset())]
        steps = []
        if environment.horizon:  # Otherwise the opening is the task, which the trace has.
            steps.append(Step(kind="observation", text=messages[1]["content"]))
        loaded: list[str] = []

        def ending(answer: str = "", failure: str = "") -> Attempt:
            used = loaded if on_demand or (self.load_past and not len(skills)) else None
            return Attempt(answer=answer, steps=steps, failure=failure, skills_used=used)

        async def act(call: Call) -> Outcome:
            try:
                call = call.checked(tools)
            except ReplyError as error:
                return Outcome(observation=f"Error: {error}", ok=False)
            if call.tool == "load_skill" and (skill := skills.get(call.arguments["name"])):
                loaded.append(skill.name)
                return Outcome(observation=skill.body)
            if call.tool == FINISH.name:
                return Outcome(observation=call.arguments["answer"], done=True)
            return await environment.step(call)

        limit = environment.horizon or self.max_steps
        for _ in range(limit):
            try:
                reply = await self.model.ask(messages, tools=tools)
            except OverflowedError:
                return ending(failure=OVERFLOWED)
            if reply.failure or not (reply.calls or environment.horizon):
                return ending(reply.text, reply.failure)
            # A reply that has to go back as it came gets its answer as the user's turn.
            as_it_came = reply.message if reply.echo and not reply.calls else None
            if not reply.calls and any(tool.name == "respond" for tool in tools):
                spoken = Call(
                    tool="respond", arguments={"message": reply.text}, id=f"call_{len(messages)}"
                )
                reply = reply.model_copy(update={"calls": [spoken], "text": ""})
            steps += [Step(kind="reasoning", text=t) for t in (reply.reasoning, reply.text) if t]
            messages.append(as_it_came or reply.message)
            if not reply.calls:
                messages.append(user("Call one of the tools."))
            for call in reply.calls:
                outcome = await act(call)
                steps += [
                    Step(kind="action", text=call.text),
                    Step(kind="observation", text=outcome.observation),
                ]
                if outcome.done:
                    return ending(outcome.observation)
                seen = clip(outcome.observation, self.model.prompt_chars // 5)
                messages.append(user(seen) if as_it_came else tool_result(call, seen))
        return ending(failure=step_limit(limit))
