"""The proposer's ReAct loop: read, search, and finish with one edit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import Call, Schema, Tool, obj, string
from wikiskill.core.trace import Trace
from wikiskill.models.messages import Message, system, tool_result, user
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.wikiskill.sampling import TRACE_CHARS
from wikiskill.strategies.wikiskill.trying import try_draft, try_draft_tool
from wikiskill.util.text import clip
from wikiskill.wiki.reading import read_file, search

BAD_PROPOSALS = 3

SEARCH = Tool(
    name="search",
    description="Find passages in the whole wiki, its archive and old proposals included.",
    parameters=obj(query=string()),
)


class Draft(Protocol):
    """The form in which a model is asked for its proposal."""

    system: str
    briefing: str
    path: Schema
    proposal: Schema
    reads: int
    searches: bool
    tries: int
    max_tokens: int | None

    def build(self, proposal: dict[str, Any]) -> Proposal: ...


async def propose(turn: Turn, traces: Sequence[Trace], draft: Draft, max_chars: int) -> Proposal:
    finish = Tool(
        name="finish", description="Submit the proposal.", parameters=obj(proposal=draft.proposal)
    )
    read = Tool(name="read_file", description="Read a file.", parameters=obj(path=draft.path))
    tools = [read, SEARCH, finish] if draft.searches else [read, finish]
    trial = try_draft_tool(turn, draft.proposal)
    if draft.tries:
        tools.insert(-1, trial)
    tries_left = draft.tries
    messages: list[Message] = [system(draft.system), user(draft.briefing)]
    pages_read: list[str] = []
    problems: list[str] = []

    def chars_left() -> int:
        return max_chars - sum(
            len(message["content"]) + len(str(message.get("calls", ""))) for message in messages
        )

    async def act(call: Call, offered: Sequence[Tool]) -> Proposal | str:
        nonlocal tries_left
        if call.tool in (finish.name, trial.name) and isinstance(call.arguments, dict):
            # Models leave out the wrapper, or send the proposal as a string of JSON.
            proposal = Call.parse("", call.arguments.get("proposal", call.arguments)).arguments
            call = Call(tool=call.tool, arguments=call.arguments | {"proposal": proposal})
        arguments = call.checked(offered).arguments
        if call.tool == finish.name:
            return _unless_repeated(turn, draft.build(arguments["proposal"]), warned=problems)
        if call.tool == trial.name:
            tried = draft.build(arguments["proposal"])
            if not tries_left:
                raise ReplyError("No trial is left. Call finish.")
            tries_left -= 1
            shown = await try_draft(turn, traces, tried, arguments)
            return clip(shown, max(chars_left() // 3, 300))
        if call.tool == SEARCH.name:
            return search(turn.wiki, arguments["query"])
        if turn.settings.wiki == "none" and not arguments["path"].startswith(
            ("raw/", "traces/", "skills/")
        ):
            raise ReplyError("Only raw/ and skills/ can be read.")
        pages_read.append(arguments["path"])
        return read_file(
            turn.wiki, arguments["path"], traces, max(min(chars_left() // 3, TRACE_CHARS), 300)
        )

    for step in range(draft.reads + BAD_PROPOSALS):
        must_finish = step >= draft.reads or chars_left() < max_chars // 8
        offered = [finish] if must_finish else tools
        if must_finish and messages[-1]["role"] == "tool":
            messages[-1] = messages[-1] | {
                "content": f"{messages[-1]['content']}\n\nNow call finish."
            }
        reply = await turn.optimizer().ask(
            messages, tools=tools, only=offered, max_tokens=draft.max_tokens
        )
        if reply.failure:
            raise ReplyError(reply.failure)
        messages.append(reply.message)
        if not reply.calls:
            problems.append("it called no tool")
            messages.append(user("Error: reply with a tool call."))
        for call in reply.calls:
            try:
                result = await act(call, offered)
            except ReplyError as error:
                if call.tool == finish.name:
                    problems.append(str(error))
                result = f"Error: {error}"
            if isinstance(result, Proposal):
                return _with_patterns(turn, result, pages_read)
            messages.append(tool_result(call, result))
        if len(problems) >= BAD_PROPOSALS:
            break
    raise ReplyError(problems[-1] if problems else "it reached the turn limit without a proposal")


def _unless_repeated(turn: Turn, proposal: Proposal, warned: Sequence[str]) -> Proposal:
    """One warning. If the proposer insists, the loop rejects it again at no cost."""
    for earlier in turn.history:
        same = proposal.skills is not None and earlier.candidate == proposal.skills.version
        if same and earlier.verdict == "rejected" and not warned:
            raise ReplyError(
                f"That is the proposal rejected in iteration {earlier.number}. Try another idea."
            )
    return proposal


def _with_patterns(turn: Turn, proposal: Proposal, pages_read: Sequence[str]) -> Proposal:
    """Its evidence: the patterns it names, else those it read, else the ones just found."""
    known = turn.wiki.patterns()
    named = [n for n in known if n in proposal.patterns or n in proposal.purpose.replace("_", "-")]
    read = [name for name in known if any(path.endswith(f"/{name}.md") for path in pages_read)]
    return replace(proposal, patterns=named or read or turn.curations[-1].patterns)
