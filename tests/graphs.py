"""A real LangGraph agent, whose scripted model looks a ticket up and then routes it."""

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from scripted import route

PROMPTS = []


class Router(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        PROMPTS.append(messages)
        system = "\n".join(message.content for message in messages if message.type == "system")
        ticket = next(message.content for message in messages if message.type == "human")
        usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
        reply = AIMessage(route(system, ticket), usage_metadata=usage)
        if messages[-1].type != "tool" or "forever" in ticket:
            call = {"name": "look_up", "args": {"ticket": ticket}, "id": f"c{len(messages)}"}
            reply = AIMessage("", tool_calls=[call], usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def look_up(ticket: str) -> str:
    """Find the customer."""
    return "A known customer."


def support_agent():
    graph = create_agent(Router(), [look_up], checkpointer=InMemorySaver())
    return graph.with_config(recursion_limit=10)
