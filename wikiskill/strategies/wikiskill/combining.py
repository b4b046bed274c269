"""Combine rejected edits, none of which won alone, into one new candidate."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from wikiskill.core.errors import ReplyError
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Proposal, Turn


def combined(turn: Turn, numbers: Sequence[int]) -> Proposal:
    rejected = {i.number: i for i in turn.history if i.verdict == "rejected"}
    if not numbers or not set(numbers) <= rejected.keys():
        raise ReplyError(
            f"`proposals` must list rejected iterations, out of {list(rejected)[-20:]}."
        )
    chosen = [rejected[number] for number in sorted(set(numbers))]
    skills = turn.skills
    workspace = turn.wiki.workspace
    for iteration in chosen:
        before = workspace.version(iteration.parent)
        for edited in workspace.version(iteration.candidate):
            base = before.get(edited.name)
            now = skills.get(edited.name)
            if edited != base:
                skills = skills.with_skill(_reapplied(base, edited, now) if now else edited)
    if skills.version == turn.skills.version:
        raise ReplyError("The skills already hold those edits.")
    summary = f"Combine iterations {', '.join(str(iteration.number) for iteration in chosen)}."
    patterns = [name for iteration in chosen for name in iteration.patterns]
    return Proposal(skills, chosen[0].skill, summary, patterns=patterns)


def _reapplied(base: Skill | None, edited: Skill, now: Skill) -> Skill:
    """Redo the change from `base` to `edited` on `now`, line by line."""
    old = base.body.split("\n") if base else []
    new = edited.body.split("\n")
    lines = now.body.split("\n")
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in changes:
        if kind != "equal":
            lines = [line for line in lines if not line.strip() or line not in old[start:end]]
            added = [
                line for line in new[new_start:new_end] if not line.strip() or line not in lines
            ]
            anchor = next(
                (line for line in reversed(old[:start]) if line.strip() and line in lines), None
            )
            at = len(lines) if anchor is None or end == len(old) else lines.index(anchor) + 1
            lines[at:at] = added
    files = {p: data for p, data in edited.files.items() if not base or base.files.get(p) != data}
    description = now.description
    if base and base.description != edited.description:
        description = edited.description
    return Skill(
        now.name, description, "\n".join(lines).strip(), now.frontmatter, {**now.files, **files}
    )
