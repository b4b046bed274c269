"""What no proposal may do, whichever strategy made it. The loop checks each one.

A strategy may check a draft earlier, so that its model gets the error and another try.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from wikiskill.core.errors import ReplyError
from wikiskill.skills.changes import dropped_lines, lines_of, placeholders, repetition
from wikiskill.skills.files import Executable, is_in_evals
from wikiskill.skills.keeping import kept_blocks
from wikiskill.skills.skill import SCHEMA_FILE, SKILL_FILE, Skill, Skills
from wikiskill.skills.state_schema import parse_schema
from wikiskill.strategies import Proposal, Turn
from wikiskill.util.text import fold, one_line, slug
from wikiskill.wiki.steering import has_edit

# A model must not grant its own skill tools or hooks in the user's agent.
USERS_KEYS = ("allowed-tools", "hooks")
QUOTED_FROM_CHARS = 20
MOST_REPEATS = 20


def checked_proposal(turn: Turn, proposal: Proposal) -> Proposal:
    """The proposal with the user's permissions put back. Raises ReplyError if it cannot be used."""
    if proposal.skills is None:
        return proposal
    for gone in turn.skills:
        if gone.name not in proposal.skills.names:
            _check_kept_text(Skill(gone.name, "", ""), gone)
            _check_users_text(turn, replace(gone, body=""), gone, is_rewrite=True)
    skills = []
    for skill in proposal.skills:
        old = turn.skills.get(skill.name)
        skills.append(old if old and skill == old else checked_skill(turn, skill, old))
    _check_not_vetoed(turn, Skills(skills))
    return replace(proposal, skills=Skills(skills))


def checked_skill(turn: Turn, skill: Skill, old: Skill | None, is_rewrite: bool = False) -> Skill:
    """`is_rewrite` says that the text was written anew, where an edit names what it removes."""
    if slug(skill.name, "") != skill.name:
        raise ReplyError(f"{skill.name!r} is not a skill's name. Use lower-case words and hyphens.")
    before = old or Skill(skill.name, "", "")
    if turn.scores_loading and (skill.body, skill.files) != (before.body, before.files):
        raise ReplyError(
            "These tasks cannot test a skill's instructions. Edit only its description."
        )
    _check_kept_text(skill, before)
    _check_not_vetoed(turn, turn.skills.with_skill(skill))
    _check_files(skill, before)
    _check_repetition(skill, before)
    # A user's own skill may be over the limit already. Then it may not grow.
    if len(skill.body) > (limit := max(turn.settings.max_skill_chars, len(before.body))):
        raise ReplyError(
            f"The skill would have {len(skill.body):,} characters, and --max-skill-chars allows "
            f"{limit:,}. Shorten it."
        )
    if old:
        _check_users_text(turn, skill, old, is_rewrite)
    if not turn.settings.examples:
        _check_no_examples(turn, skill, before)
    frontmatter = {
        key: before.frontmatter[key] if key in USERS_KEYS else value
        for key, value in skill.frontmatter.items()
        if key not in USERS_KEYS or key in before.frontmatter
    }
    frontmatter |= {key: before.frontmatter[key] for key in USERS_KEYS if key in before.frontmatter}
    return replace(skill, frontmatter=frontmatter, files=_with_run_bits(skill, before))


def _check_kept_text(skill: Skill, before: Skill) -> None:
    old, new = kept_blocks(before), kept_blocks(skill)
    if lost := list(old - new):
        raise ReplyError(
            f"That changes text which the owner marked to keep: {one_line(lost[0], 120)!r}. Leave "
            "it exactly as it is, marks included, and edit outside it."
        )
    if new - old:
        raise ReplyError("Only the owner may add `<!-- keep -->`. Leave that mark out.")


def _check_not_vetoed(turn: Turn, candidate: Skills) -> None:
    for veto in turn.wiki.workspace.vetoes():
        if has_edit(candidate, veto) and not has_edit(turn.skills, veto):
            raise ReplyError(
                f"That brings back the edit of iteration {veto.iteration}, which the owner turned "
                f"down ({one_line(veto.reason) or 'no reason was given'}). Try another idea."
            )


def _with_run_bits(skill: Skill, before: Skill) -> dict[str, bytes]:
    files = dict(skill.files)
    for path, data in skill.files.items():
        if isinstance(before.files.get(path), Executable) and not data.startswith(b"#!"):
            files[path] = Executable(data)
    return files


def _check_users_text(turn: Turn, skill: Skill, old: Skill, is_rewrite: bool) -> None:
    """Validation cannot tell what a person's rules are for, so they may only be edited."""
    kept = placeholders(replace(skill, frontmatter=old.frontmatter))
    lost = [name for name in placeholders(old) if name not in kept]
    if lost := _by_user(turn, old.name, lost, placeholders):
        raise ReplyError(
            f"That removes {', '.join(lost[:10])} from '{old.name}'. The user's client fills "
            "those in, so keep them. Patch the skill instead of replacing it."
        )
    rules = [line for line in lines_of(old) if not line.startswith("#")] or lines_of(old)
    if not (dropped := set(dropped_lines(rules, old, skill))):
        return
    rules = _by_user(turn, old.name, rules, lines_of)
    lost = [rule for rule in rules if rule in dropped]
    if is_rewrite:
        is_replaced = len(lost) > 1 and 2 * len(lost) >= len(rules)
    else:
        is_replaced = len(lost) > 1 and 2 * len(lost) > len(rules)
    if is_replaced:
        raise ReplyError(
            f"That drops {len(lost)} of the {len(rules)} lines that the user wrote in "
            f"'{old.name}', such as {one_line(lost[0], 80)!r}. Keep them: patch the skill instead "
            "of replacing it."
        )


def _by_user(
    turn: Turn, name: str, parts: list[str], parts_of: Callable[[Skill], list[str]]
) -> list[str]:
    """Those parts of a skill that it started with, or that no accepted proposal added."""
    if not parts:
        return []
    workspace = turn.wiki.workspace

    def parts_in(skills: Skills) -> set[str]:
        skill = skills.get(name)
        return set(parts_of(skill)) if skill else set()

    learned: set[str] = set()
    for iteration in turn.history:
        if iteration.verdict == "accepted":
            before = parts_in(workspace.version(iteration.parent))
            learned |= parts_in(workspace.version(iteration.candidate)) - before
    learned -= parts_in(workspace.starting_skills())
    return [part for part in parts if part not in learned]


def _check_repetition(skill: Skill, before: Skill) -> None:
    for path, data in skill.contents.items():
        if path != SKILL_FILE and not path.endswith((".md", ".txt")):
            continue
        repeats, size = repetition(data.decode(errors="replace"))
        old_repeats, old_size = repetition(before.contents.get(path, b"").decode(errors="replace"))
        added = repeats - old_repeats
        if added > MOST_REPEATS and 4 * added > size - old_size:
            raise ReplyError(
                f"{path} repeats the same lines over and over ({added:,} repetitions). "
                "Say each thing once."
            )


def _check_files(skill: Skill, before: Skill) -> None:
    for path, content in skill.files.items():
        if before.files.get(path) == content:
            continue
        parts = PurePosixPath(path).parts
        if not parts or parts[0] in ("/", "SKILL.md") or any(p.startswith(".") for p in parts):
            raise ReplyError(f"{path!r} must be a plain path inside the skill's folder.")
        if is_in_evals(path):
            raise ReplyError(
                f"{path!r} is in evals/, which holds the user's tests. Leave it alone."
            )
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
