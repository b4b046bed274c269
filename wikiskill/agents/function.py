"""A Python callable or a LangChain Runnable as the agent."""

import inspect
from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import InputError, RunError, WikiskillError
from wikiskill.core.settings import Price
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.models.meter import Meter
from wikiskill.models.prices import cost_of
from wikiskill.skills.skill import Skills
from wikiskill.system.attempt_folder import attempt_folder
from wikiskill.util.concurrency import call
from wikiskill.util.json_text import as_text


@dataclass
class PythonAgent:
    target: Any
    meter: Meter
    price: Price | None

    async def run(self, task: Task, skills: Skills) -> Attempt:
        async with self.meter.charge(cost_of(self.price)):
            try:
                result = await self._invoke(task, skills)
            except WikiskillError:
                raise
            except Exception as error:
                raise RunError(
                    f"The agent raised {type(error).__name__} on task {task.id}: {error}. "
                    "That is an error, not a wrong answer. Fix it and run again to resume."
                ) from error
        return result if isinstance(result, Attempt) else Attempt(answer=_answer(result))

    async def _invoke(self, task: Task, skills: Skills) -> Any:
        if hasattr(self.target, "ainvoke"):
            import langsmith

            with langsmith.tracing_context(enabled=False):
                return await self.target.ainvoke(_runnable_input(self.target, task, skills))
        if hasattr(self.target, "run"):
            return await call(self.target.run, task, skills)
        parameters = inspect.signature(self.target).parameters
        if len(parameters) == 1 and "*" not in str(*parameters.values()):
            return await call(self.target, f"{skills.prompt}\n\n{task.input}".strip())
        if "folder" not in parameters:
            return await call(self.target, task.input, skills.prompt)
        skills.write(attempt_folder() / "skills")
        return await call(self.target, task.input, skills.prompt, folder=attempt_folder())


def _runnable_input(runnable: Any, task: Task, skills: Skills) -> Any:
    messages = [("system", skills.prompt)] * bool(skills.prompt) + [("human", task.input)]
    first = getattr(runnable, "first", runnable)
    if hasattr(first, "bind_tools"):
        return messages
    if "messages" in getattr(first, "channels", ()):  # A LangGraph agent.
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
        raise RunError("The agent returned None. Make it return its answer, then run again.")
    return as_text(result) if isinstance(result, str | dict | list) else str(result)
