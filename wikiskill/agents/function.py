"""A Python callable or a LangChain Runnable as the agent."""

import inspect
from dataclasses import dataclass
from typing import Any

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.graph import Graph, is_graph
from wikiskill.core.errors import InputError, TaskError, WikiskillError
from wikiskill.core.plugins import wants_context
from wikiskill.core.settings import Price
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.models.budget import Budget
from wikiskill.models.messages import user
from wikiskill.models.prices import cost_of
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context
from wikiskill.util.concurrency import call
from wikiskill.util.json_text import as_text


@dataclass
class PythonAgent(Agent):
    """The user's function, object with a `run` method, or LangChain Runnable."""

    target: Any
    budget: Budget
    price: Price | None
    instruction: str = ""
    """For a LangGraph agent."""

    @classmethod
    def build(cls, inputs: AgentInputs) -> Agent:
        target = inputs.target() if isinstance(inputs.target, type) else inputs.target
        return cls(
            target, inputs.models.budget, inputs.settings.agent_price, inputs.settings.instruction
        )

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        try:
            if is_graph(self.target):
                system = f"{self.instruction}\n\n{skills.prompt}".strip()
                graph = Graph(self.target, self.budget, self.price)
                turns = context.task.data.get("chat_messages") or [user(context.task.input)]
                return await graph.attempt(system, turns)
            async with self.budget.charge(cost_of(self.price)):
                result = await self._invoke(context, skills)
        except WikiskillError:
            raise
        except Exception as error:
            raise TaskError(f"The agent raised {type(error).__name__}: {error}") from error
        return result if isinstance(result, Attempt) else Attempt(answer=_answer(result))

    async def describe(self, example: Task) -> str:
        own_words = self.target.__doc__ if inspect.isroutine(self.target) else ""
        return f"{await super().describe(example)} {inspect.cleandoc(own_words or '')}".strip()

    async def _invoke(self, context: Context, skills: Skills) -> Any:
        task = context.task
        if hasattr(self.target, "ainvoke"):
            import langsmith

            with langsmith.tracing_context(enabled=False):
                return await self.target.ainvoke(_runnable_input(self.target, task, skills))
        if hasattr(self.target, "run"):
            extras = {"context": context} if wants_context(self.target.run) else {}
            return await call(self.target.run, task, skills, **extras)
        return await _call_function(self.target, context, skills)


async def _call_function(function: Any, context: Context, skills: Skills) -> Any:
    parameters = inspect.signature(function).parameters
    if len(parameters) == 1 and "*" not in str(*parameters.values()):
        return await call(function, f"{skills.prompt}\n\n{context.task.input}".strip())
    extras: dict[str, Any] = {}
    if "folder" in parameters:
        extras["folder"] = context.folder
    if wants_context(function):
        extras["context"] = context
    if extras:
        skills.write(context.folder / "skills")
    return await call(function, context.task.input, skills.prompt, **extras)


def _runnable_input(runnable: Any, task: Task, skills: Skills) -> Any:
    messages = [("human", task.input)]
    if skills.prompt:
        messages.insert(0, ("system", skills.prompt))
    first = getattr(runnable, "first", runnable)
    if hasattr(first, "bind_tools"):
        return messages
    if is_graph(first):  # With further steps after it.
        return {"messages": messages}
    variables = set(getattr(first, "input_variables", ("input", "skills")))
    if "skills" not in variables or len(variables) != 2:
        raise InputError(
            "The Runnable's prompt needs two variables: {skills}, and one for the task."
        )
    return dict.fromkeys(variables, task.input) | {"skills": skills.prompt}


def _answer(result: Any) -> str:
    if isinstance(result, dict) and result.get("messages"):
        result = result["messages"][-1]
    if hasattr(result, "content"):
        return as_text(result.content)
    if hasattr(result, "model_dump_json"):
        return str(result.model_dump_json())
    if result is None:
        raise TaskError("The agent returned None in place of an answer")
    return as_text(result) if isinstance(result, str | dict | list) else str(result)
