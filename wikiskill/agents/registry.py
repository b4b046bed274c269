"""The kinds of agent, and which of them the settings ask for."""

from wikiskill.agents import Agent
from wikiskill.agents.command import ClientAgent, CommandAgent
from wikiskill.agents.function import PythonAgent
from wikiskill.agents.single import SingleCall
from wikiskill.agents.state_agent import StateAgent
from wikiskill.agents.tools import ToolAgent
from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.settings import Settings

AGENTS: dict[str, type[Agent]] = {"single": SingleCall, "tools": ToolAgent, "state": StateAgent}
"""Those with a short name. Their prompts are prompts/agent/NAME*.j2."""


def agent_name(settings: Settings) -> str:
    return settings.agent or ("tools" if settings.environment else "single")


def agent_type(settings: Settings) -> type[Agent]:
    name = agent_name(settings)
    if name in AGENTS:
        return AGENTS[name]
    if client_named(name):
        return ClientAgent
    if plugins.is_reference(name):
        return PythonAgent
    return CommandAgent
