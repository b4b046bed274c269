"""What Trace2Skill and SkillOpt share: small patches to one document, merged in groups."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from wikiskill.core.errors import OverflowedError, ReplyError
from wikiskill.core.schema import Schema, array, choice, obj, string
from wikiskill.models.structured import ask_json
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Proposal, Turn
from wikiskill.util.concurrency import each
from wikiskill.util.text import one_line, plural

Item = TypeVar("Item")
Patch = list[dict[str, Any]]

OPERATIONS = ["append", "insert_before", "insert_after", "replace", "delete"]
SMALL_REPLY_TOKENS = 500


def text(turn: Turn, small_limit: int) -> Schema:
    """A small model has to be told when to stop."""
    return string(minLength=1, maxLength=small_limit) if turn.optimizer().small else string()


def edits(turn: Turn, skill: Skill, most: int) -> Schema:
    if not skill.body:  # There is nothing to aim a target at.
        return array(obj(op=choice(["append"]), content=text(turn, 200)), maxItems=most)
    edit = obj(["target"], op=choice(OPERATIONS), target=text(turn, 80), content=text(turn, 200))
    return array(edit, maxItems=most)


async def ask(turn: Turn, template: str, schema: Schema, **values: Any) -> dict[str, Any]:
    """Empty if the reply stays unusable: these methods go on without it."""
    try:
        return await ask_json(
            turn.optimizer(), turn.render(template, **values), schema, dict, SMALL_REPLY_TOKENS
        )
    except (ReplyError, OverflowedError):
        return {}


async def in_parallel(
    turn: Turn, items: Sequence[Item], work: Callable[[Item], Awaitable[Any]]
) -> list[Any]:
    return await each(items, work, turn.settings.concurrency)


def groups(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


async def reduced(
    turn: Turn,
    patches: Sequence[Patch],
    size: int,
    merge: Callable[[Sequence[Patch]], Awaitable[Patch]],
    levels: int = 5,
) -> Patch:
    """Merge level by level, then force one last merge. A failed merge passes its inputs on."""

    async def merged(group: Sequence[Patch]) -> Patch:
        if len(group) > 1:
            result = await merge(group)
            if result:
                return result
        return [edit for patch in group for edit in patch]

    patches = [patch for patch in patches if patch]
    for _ in range(levels):
        patches = await in_parallel(turn, groups(patches, size), merged)
    return await merged(patches)


def applied(body: str, patch: Patch, missing_appends: bool = False) -> str:
    """Edits go to the first match, and one whose target is missing is skipped."""
    for edit in patch:
        target = edit.get("target", "")
        content = edit["content"].strip()
        operation = edit["op"]
        found = bool(target) and target in body
        if operation == "append" or (operation == "insert_after" and not found and missing_appends):
            body = f"{body}\n{content}".strip()
        elif found:
            new = {
                "insert_before": f"{content}\n{target}",
                "insert_after": f"{target}\n{content}",
                "replace": content,
            }
            body = body.replace(target, new.get(operation, ""), 1)
    return body.strip()


def proposing(turn: Turn, skill: Skill, body: str, patch: Patch) -> Proposal:
    if body == skill.body or not body:
        return Proposal(None, summary="No edit applied.")
    summary = one_line(
        f"{plural(len(patch), 'edit')}: {' '.join(edit['content'] for edit in patch)}"
    )
    return Proposal(turn.skills.with_skill(replace(skill, body=body)), skill.name, summary)
