"""What the owner tells the optimizer: notes, and edits that were vetoed or rolled back."""

from collections.abc import Sequence

from wikiskill.core.history import Veto
from wikiskill.core.record import Files
from wikiskill.skills.skill import Skills
from wikiskill.util.bm25 import words
from wikiskill.util.text import one_line
from wikiskill.wiki.pages import Wiki

NOTES = "wiki/notes.md"
MAX_NOTES_CHARS = 8000
VETOES_SHOWN, LINES_SHOWN = 20, 6
_TITLE = "# Notes from the owner\n"


def noting(wiki: Wiki, text: str) -> Files:
    entry = "\n  ".join(text.strip().splitlines())
    page = wiki.read(NOTES).rstrip() or _TITLE
    return {NOTES: f"{page}\n- {entry}\n"}


def notes(wiki: Wiki) -> str:
    return wiki.read(NOTES).removeprefix(_TITLE).strip()


def veto_lines(vetoes: Sequence[Veto]) -> list[str]:
    """Newest first."""
    lines = []
    for veto in reversed(vetoes[-VETOES_SHOWN:]):
        changed = [f"+ {line}" for line in veto.added] or [f"- {line}" for line in veto.removed]
        shown = "".join(f"\n    {one_line(line)}" for line in changed[:LINES_SHOWN])
        reason = one_line(veto.reason, 1000) or "no reason was given"
        lines.append(f"- Iteration {veto.iteration}, because: {reason}{shown}")
    return lines


def veto_of(iteration: int, before: Skills, after: Skills, reason: str) -> Veto:
    old, new = _lines(before), _lines(after)
    return Veto(
        iteration=iteration,
        reason=reason,
        added=[line for key, line in new.items() if key not in old],
        removed=[line for key, line in old.items() if key not in new],
    )


def has_edit(skills: Skills, veto: Veto) -> bool:
    """Only the whole edit counts, since the owner may have objected to one line of it."""
    present = _lines(skills)
    if veto.added:
        text = f" {' '.join(present)} "
        return all(f" {_key(line)} " in text for line in veto.added)
    return bool(veto.removed) and not any(_key(line) in present for line in veto.removed)


def _lines(skills: Skills) -> dict[str, str]:
    """Headings and a new skill's description are only the wrapping of an edit."""
    texts = [skill.body for skill in skills]
    texts += [data.decode(errors="replace") for skill in skills for data in skill.files.values()]
    lines = [line.strip() for text in texts for line in text.splitlines()]
    return {_key(line): line for line in lines if _key(line) and not line.startswith("#")}


def _key(line: str) -> str:
    return " ".join(words(line))
