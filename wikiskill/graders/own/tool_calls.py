"""Checks on what the agent did along the way."""

from collections.abc import Callable

import regex

from wikiskill.core.checks import Check
from wikiskill.core.errors import RunError
from wikiskill.core.trace import Attempt
from wikiskill.graders.own.finding import Finding
from wikiskill.graders.text import PATTERN_SECONDS

_OUR_CALL = regex.compile(r'(?s)\{"tool": "([^"]*)", "arguments": (.*)\}')
# Eval files use Claude Code's names. These are what the other agents call the same tools.
_ALSO_CALLED = {
    "skill": {"load_skill", "activate_skill"},
    "bash": {"shell", "run_shell_command"},
    "read": {"read_file"},
    "write": {"write_file", "file_change"},
    "edit": {"replace", "file_change"},
    "grep": {"search", "grep_search"},
}


def _calls(attempt: Attempt, tool: str, pattern: str = "") -> list[int]:
    """Where the matching calls stand among the steps."""
    names = {tool.lower(), *_ALSO_CALLED.get(tool.lower(), ())}
    found = []
    for position, step in enumerate(attempt.steps):
        if step.kind != "action":
            continue
        ours = _OUR_CALL.fullmatch(step.text)
        name, arguments = ours.groups() if ours else step.text.partition(" ")[::2]
        if name.lower() in names and regex.search(pattern, arguments, timeout=PATTERN_SECONDS):
            found.append(position)
    return found


def tool_used(check: Check, attempt: Attempt) -> Finding:
    tool, pattern = check.values
    count = len(_calls(attempt, tool, pattern))
    if tool.lower() == "skill" and not count:  # Codex has no such tool, and reads the file.
        count = sum(bool(regex.search(pattern, name)) for name in attempt.skills_used or ())
    claim = f"use {tool} with {pattern!r}" if pattern else f"use {tool}"
    return Finding("The agent", claim + check.how_often, check.allows(count))


def tool_order(check: Check, attempt: Attempt) -> Finding:
    first, first_pattern, second, second_pattern = check.values
    before, after = _calls(attempt, first, first_pattern), _calls(attempt, second, second_pattern)
    holds = bool(before and after) and before[0] < after[0]
    return Finding("The agent", f"use {first} before {second}", holds)


def skill_loaded(check: Check, attempt: Attempt) -> Finding:
    if attempt.skills_used is None:
        raise RunError(
            "A trigger set scores whether the skill was loaded, and this agent does not say. Use a "
            "coding client, or `--agent tools --retrieval load --skill-budget 1`."
        )
    loaded = [name for name in attempt.skills_used if name in check.values or not check.values]
    detail = "It chooses by the skill's description alone, so only that can change this."
    return Finding("The agent", "load the skill", bool(loaded), detail)


KINDS: dict[str, Callable[[Check, Attempt], Finding]] = {
    "tool-used": tool_used,
    "tool-order": tool_order,
    "skill-loaded": skill_loaded,
}
