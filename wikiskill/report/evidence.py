"""`report --to FILE.md`: the evidence in Markdown, short enough for a pull request."""

from wikiskill.core.history import Veto
from wikiskill.evaluation.claims import current_proof, why_untested
from wikiskill.evaluation.summary import describe
from wikiskill.report.review import review
from wikiskill.report.status import changes
from wikiskill.system.terminal import iteration_row
from wikiskill.util.markdown import fenced
from wikiskill.util.text import clip
from wikiskill.wiki.steering import veto_lines
from wikiskill.workspace.layout import VETOES, Workspace

# GitHub refuses a body of over 65,536 characters.
SECTION_CHARS, LATEST = 12_000, 10


def evidence(workspace: Workspace) -> str:
    """All of it is fenced, so that no task or model can mention a person or embed an image."""
    skills = workspace.skills()
    proof, waiting = current_proof(workspace, skills), review(workspace)
    sections = {
        "Waiting for your review": list(waiting.lines()) if waiting else [],
        "Verdict": describe(proof) if proof else [why_untested(workspace, skills)],
        "Lines of yours that were removed or changed": workspace.removed_lines(),
        "Edits that you vetoed or rolled back": veto_lines(workspace.records(VETOES, Veto)),
        "The change since the start": changes(workspace, None).splitlines(),
        "Latest iterations": [iteration_row(i) for i in workspace.iterations()[-LATEST:]],
    }
    parts = []
    for title, lines in sections.items():
        if lines:
            parts += [f"## {title}", fenced(clip("\n".join(lines), SECTION_CHARS), "diff")]
    return "\n\n".join([*parts, f"Spent in all: {workspace.usage().text}."]) + "\n"
