"""What the harness itself writes about each proposal."""

from collections.abc import Sequence

from wikiskill.core.history import Iteration
from wikiskill.core.record import Files
from wikiskill.skills.skill import PURPOSE_FILE, Skills, diff
from wikiskill.util.markdown import fenced
from wikiskill.util.text import clip
from wikiskill.wiki.pages import IMPACT, Wiki, link

NEAR_MISS = 0.05


def stone_mark(iteration: Iteration) -> str:
    """A tie or a near miss may be useful together with another. A bound may hide worse."""
    if iteration.vetoed:
        return " [vetoed by the owner]"
    if iteration.score is None or iteration.score < iteration.best_before - NEAR_MISS:
        return ""
    if not iteration.score_is_bound:
        return " [stepping stone]"
    return " [possible stepping stone]" if iteration.fixed >= iteration.broken else ""


def headline(iteration: Iteration) -> str:
    verdict = f"{iteration.verdict.replace('_', ' ')} {iteration.skill}".strip()
    title = f"Iteration {iteration.number}: {verdict}"
    if iteration.score is None:
        return title
    return f"{title} (validation {iteration.score_text}, best was {iteration.best_before:.2f})"


def rejection_lines(history: Sequence[Iteration]) -> list[str]:
    return [
        f"{headline(i)}{stone_mark(i)}: {i.summary}\n{i.evidence}".strip()
        for i in history
        if i.verdict == "rejected"
    ]


def recording(
    wiki: Wiki, iteration: Iteration, before: Skills, after: Skills, purpose: str
) -> Files:
    title = headline(iteration)
    change = diff(before.contents, after.contents)
    explanation = "\n\n".join(
        filter(None, (iteration.summary, iteration.reason, iteration.evidence))
    )
    files = dict(wiki.logging(title, explanation))
    if iteration.score is None:
        return files

    def evidence(page: str) -> str:
        return (
            ", ".join(link(page, wiki.pattern_path(name)) for name in iteration.patterns) or "none"
        )

    texts = [fenced(skill.text, "markdown") for skill in after if before.get(skill.name) != skill]
    parts = [f"# {title}", explanation, f"Patterns: {evidence(iteration.page)}"]
    if purpose:
        parts += ["## Purpose", fenced(purpose)]
    parts += ["## Diff", fenced(change, "diff"), "## In full", *texts]
    files[iteration.page] = "\n\n".join(parts) + "\n"
    pointer = link(IMPACT, iteration.page, "In full")
    race = iteration.evidence if iteration.verdict == "accepted" else ""
    lead = f"{iteration.summary} {race}".strip()
    entry = f"## {title}\n\n{lead} {pointer}\n\n{fenced(clip(change, 3000), 'diff')}"
    files[IMPACT] = f"{wiki.read(IMPACT).rstrip()}\n\n{entry}\n"
    if iteration.verdict == "accepted" and after.get(iteration.skill):
        page = f"skills/{iteration.skill}/{PURPOSE_FILE}"
        origin = (
            wiki.read(page).rstrip()
            or f"# Why {iteration.skill} exists\n\n{purpose or iteration.summary}\n\n## History\n"
        )
        step = (
            f"- {link(page, iteration.page, title)}: {iteration.summary} Patterns: "
            f"{evidence(page)}."
        )
        files[page] = f"{origin}\n{step}\n"
    return files
