"""What no proposal may do, whichever strategy made it. The loop checks each one.

A strategy may check a draft earlier, so that its model gets the error and another try.
"""

from dataclasses import replace
from pathlib import PurePosixPath

from wikiskill.core.errors import ReplyError
from wikiskill.skills.skill import SCHEMA_FILE, Skill, Skills
from wikiskill.skills.state_schema import parse_schema
from wikiskill.strategies import Proposal, Turn
from wikiskill.util.text import fold, slug

# A model must not grant its own skill tools or hooks in the user's agent.
USERS_KEYS = ("allowed-tools", "hooks")
QUOTED_FROM_CHARS = 20


def checked_proposal(turn: Turn, proposal: Proposal) -> Proposal:
    """The proposal with the user's permissions put back. Raises ReplyError if it cannot be used."""
    if proposal.skills is None:
        return proposal
    skills = []
    for skill in proposal.skills:
        old = turn.skills.get(skill.name)
        skills.append(skill if skill == old else checked_skill(turn, skill, old))
    return replace(proposal, skills=Skills(skills))


def checked_skill(turn: Turn, skill: Skill, old: Skill | None) -> Skill:
    if slug(skill.name, "") != skill.name:
        raise ReplyError(f"{skill.name!r} is not a skill's name. Use lower-case words and hyphens.")
    before = old or Skill(skill.name, "", "")
    _check_files(skill, before)
    if not turn.settings.examples:
        _check_no_examples(turn, skill, before)
    frontmatter = {
        key: before.frontmatter[key] if key in USERS_KEYS else value
        for key, value in skill.frontmatter.items()
        if key not in USERS_KEYS or key in before.frontmatter
    }
    frontmatter |= {key: before.frontmatter[key] for key in USERS_KEYS if key in before.frontmatter}
    return replace(skill, frontmatter=frontmatter)


def _check_files(skill: Skill, before: Skill) -> None:
    for path, content in skill.files.items():
        if before.files.get(path) == content:
            continue
        parts = PurePosixPath(path).parts
        if not parts or parts[0] in ("/", "SKILL.md") or any(p.startswith(".") for p in parts):
            raise ReplyError(f"{path!r} must be a plain path inside the skill's folder.")
        if path == SCHEMA_FILE:
            try:
                parse_schema(content.decode())
            except ValueError as error:
                raise ReplyError(f"{path}: {error}") from None
    if any(other.startswith(f"{path}/") for path in skill.files for other in skill.files):
        raise ReplyError("One path in `files` is both a file and a folder.")


def _check_no_examples(turn: Turn, skill: Skill, before: Skill) -> None:
    new_text, old_text = _all_text(skill), _all_text(before)
    for task in turn.tasks:
        text = fold(task.input)
        if len(text) >= QUOTED_FROM_CHARS and text in new_text and text not in old_text:
            raise ReplyError(f"Examples are off. Remove the training text {text[:60]!r}.")


def _all_text(skill: Skill) -> str:
    files = [data.decode(errors="replace") for data in skill.files.values()]
    return fold("\n".join([skill.description, skill.body, *files]))
