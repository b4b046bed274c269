"""Run a skill on the state runtime with the user's own tools, and no workspace."""

import contextlib
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wikiskill.agents.state_agent import steps_allowed
from wikiskill.core.errors import InputError
from wikiskill.core.plugins import object_name
from wikiskill.core.prompts import Prompts
from wikiskill.core.record import Record
from wikiskill.core.results import Usage
from wikiskill.core.settings import Settings
from wikiskill.environments import Environment
from wikiskill.environments.toolbox import UserTools
from wikiskill.models.model import Model
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import Skills, named_skills
from wikiskill.skills.state_schema import schema_of
from wikiskill.state.adapting import ProvisionalRules
from wikiskill.state.contexts import StateOnly
from wikiskill.state.history import History
from wikiskill.state.runtime import Runtime
from wikiskill.state.store import StateStore
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block


class Episode(Record):
    """What `run` returns: the answer, the final state and what it took."""

    answer: str | None
    failure: str
    """Why there is no answer."""
    state: dict[str, Any]
    steps: int
    faults: dict[str, int]
    unknown: list[str]
    """Reports of actions that an interruption left without a known outcome."""
    usage: Usage


def run(
    task: str,
    *,
    model: Any,
    tools: Iterable[Callable[..., Any]] | Environment = (),
    skill: str | Path | None = None,
    save: str | Path | None = None,
    state: Mapping[str, Any] | None = None,
    base_url: str | None = None,
    max_steps: int = 100,
    adapt: bool = False,
) -> Episode:
    """Do one long task on a compact state.

    With `save`, every step is kept in that folder and the same call resumes, under any model.
    `state` starts from the state that another run ended in.
    """
    skills = named_skills(Path(skill)) if skill else Skills()
    environment = UserTools(task, tools) if isinstance(tools, Iterable) else tools
    store = StateStore(schema_of(skills))
    if state is not None:
        store.adopt(state)

    async def play(folder: Path) -> Episode:
        chat, prompts = lone_model(model, base_url), Prompts()
        history = History(folder / "history.jsonl", durable=save is not None)
        rules = ProvisionalRules(chat, prompts) if adapt else None
        instructions = f"{task if environment.horizon else ''}\n\n{skills.prompt}".strip()
        runtime = Runtime(
            environment, StateOnly(chat, prompts), store, history, instructions, rules
        )
        try:
            failure = await runtime.run(steps_allowed(environment, max_steps))
        finally:
            await chat.aclose()
            await environment.close()
            (folder / "state.json").write_text(json.dumps(store.state, indent=1), encoding="utf-8")
        return Episode(
            answer=runtime.answer,
            failure=failure,
            state=store.state,
            steps=runtime.step,
            faults=runtime.faults,
            unknown=[event["observation"] for event in history.events() if event.get("unknown")],
            usage=chat.channel.meter.usage,
        )

    with contextlib.ExitStack() as stack:
        folder = Path(save) if save else stack.enter_context(fresh_folder())
        folder.mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(FileLock(folder / "lock", timeout=1))
        except Timeout:
            raise InputError(f"Another run is using {folder}. Wait, or save elsewhere.") from None
        return block(play(folder))


def lone_model(model: Any, base_url: str | None = None) -> Model:
    """A model outside any workspace, with no cap and no cache."""
    objects = {} if isinstance(model, str | dict) else {"model": model}
    spec = object_name(model) if objects else model
    settings = Settings().updated({"model": spec, "base_url": base_url})
    return ModelPool(settings, objects).get("model")
