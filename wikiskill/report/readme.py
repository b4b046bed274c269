"""The workspace's own front page, for whoever opens it on GitHub."""

import re
from collections.abc import Sequence

from wikiskill.core.history import Iteration
from wikiskill.core.record import Files
from wikiskill.core.results import Proof
from wikiskill.evaluation.claims import current_proof
from wikiskill.evaluation.summary import describe
from wikiskill.skills.skill import Skills
from wikiskill.util.text import one_line
from wikiskill.workspace.layout import Workspace

LATEST = 20

_GUIDE = """\
## Where to look

- [Patterns](wiki/index.md): what went wrong or right, with the traces behind it.
- [Log](wiki/log.md): findings and verdicts in order.
- [Skill impact](wiki/skill-impact.md): each proposal's diff and score.

wikiskill rewrites this page after each iteration.
"""


def readme(history: Sequence[Iteration], skills: Skills, proof: Proof | None) -> Files:
    verdict = describe(proof) if proof else ["These skills have not been scored on the test split."]
    listed = [f"- [{s.name}](skills/{s.name}/SKILL.md): {_plain(s.description)}" for s in skills]
    lines = [
        "# Learned skills",
        "",
        _plain(" ".join(verdict), 900),
        "",
        *(listed or ["No skill yet."]),
        "",
    ]
    if history:
        lines += [
            "## Latest iterations",
            "",
            "| # | Verdict | Validation | Proposal |",
            "|-|-|-|-|",
        ]
        lines += [_row(iteration) for iteration in history[-LATEST:]]
        lines.append("")
    return {"README.md": "\n".join([*lines, _GUIDE])}


def _row(iteration: Iteration) -> str:
    number = str(iteration.number)
    if iteration.score is not None:
        number = f"[{number}]({iteration.page})"
    proposal = _plain(iteration.summary or iteration.reason)
    return f"| {number} | {iteration.verdict} | {iteration.score_text} | {proposal} |"


def withdraw_stale_verdict(workspace: Workspace) -> None:
    """The front page must not go on saying "proven" once that no longer holds."""
    if "\nProven:" in workspace.read("README.md"):
        skills = workspace.skills()
        if current_proof(workspace, skills) is None:
            page = readme(workspace.iterations(), skills, None)
            workspace.commit(page, "Withdraw the stale verdict")


def _plain(text: str, limit: int = 200) -> str:
    return re.sub(r"([\\`*_\[\]<>|!])", r"\\\1", one_line(text, limit))
