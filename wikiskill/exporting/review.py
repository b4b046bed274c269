"""What a person should look at before a skill goes to production."""

import re
from collections.abc import Sequence

from wikiskill.core.task import Task
from wikiskill.skills.changes import lines_of, missing_lines
from wikiskill.skills.files import is_program
from wikiskill.skills.skill import Skill, Skills
from wikiskill.util.redact import Redactor
from wikiskill.util.text import fold, one_line, plural

COPIED_FROM_CHARS = 20
# What the Agent Skills specification advises for a SKILL.md.
ADVISED_LINES = 500
ADVISED_TOKENS = 5000
BYTES_PER_TOKEN = 4
_PERSONAL = {
    "an email address": r"[\w.+-]{1,64}@[\w-]{1,63}\.[\w.]{2,}",
    "a phone number": r"\+\d[\d ().-]{7,16}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b",
    "a card or account number": r"\b(?:\d[ -]?){13,19}\b|"
    r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}\b|\b\d{3}-\d{2}-\d{4}\b",
}
_SCRIPT_ENDINGS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".ps1", ".bat")


def warnings(skill: Skill, training: Sequence[Task]) -> list[str]:
    text = "\n".join(data.decode(errors="ignore") for data in skill.contents.values())
    plain = fold(text)
    openings = (fold(task.input)[:80] for task in training)
    found = [
        f"review the script {path} before an agent runs it."
        for path, data in skill.files.items()
        if path.startswith("scripts/") or path.endswith(_SCRIPT_ENDINGS) or is_program(data)
    ]
    if re.search(r"!`[^`\n]+`", skill.body):
        found.append("it has a !`command`, which some clients run when they load the skill.")
    if placeholder := re.search(r"(?<!\\)\$(?:ARGUMENTS|\d+\b(?![.,]\d))", skill.body):
        found.append(
            f"Claude Code may replace `{placeholder[0]}` with the skill's arguments. If it is "
            "meant as text, put a backslash before it."
        )
    copied = sum(len(opening) >= COPIED_FROM_CHARS and opening in plain for opening in openings)
    if copied:
        found.append(
            f"it quotes {plural(copied, 'training task')}. `examples: false` prevents that."
        )
    found += [
        f"it holds what looks like {kind}."
        for kind, shape in _PERSONAL.items()
        if re.search(shape, text)
    ]
    if Redactor()(text) != text:
        found.append("it holds what looks like a secret key.")
    lines = len(skill.text.splitlines())
    tokens = len(skill.text.encode(errors="replace")) // BYTES_PER_TOKEN
    if lines > ADVISED_LINES or tokens > ADVISED_TOKENS:
        found.append(
            f"its size is {plural(lines, 'line')} and about {tokens:,} tokens, where the Agent "
            f"Skills advice is at most {ADVISED_LINES} lines and {ADVISED_TOKENS:,} tokens. "
            "`wikiskill compact --skills` finds rules that can go."
        )
    return [f"{skill.name}: {warning}" for warning in found]


def removals(start: Skills, skills: Skills, hand_written: Sequence[str] = ()) -> list[str]:
    """Each line and file of the starting skills that is gone, and the lines written later."""
    found = []
    for old in start:
        new = skills.get(old.name)
        if not new:
            found.append(f"{old.name}: this starting skill was removed.")
            continue
        found += [
            f"{old.name}: a line of the starting skill was removed or changed: {one_line(line)}"
            for line in missing_lines(lines_of(old), new)
        ]
        found += [
            f"{old.name}: the starting skill's file {path} was removed."
            for path in old.files
            if path not in new.files
        ]
    at_start = {f"{s.name}: {one_line(line, 400)}" for s in start for line in lines_of(s)}
    later = [line for line in hand_written if line not in at_start]
    found += [f"An edit removed or changed a line of yours. {line}" for line in later]
    return found
