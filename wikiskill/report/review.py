"""A candidate that waits for a person, with what they need to decide."""

from collections.abc import Iterator

from wikiskill.core.history import Iteration
from wikiskill.core.record import Record
from wikiskill.exporting.review import warnings
from wikiskill.report.answers import Answers, compared
from wikiskill.report.status import changes
from wikiskill.util.text import one_line
from wikiskill.wiki.pages import Wiki
from wikiskill.workspace.layout import Workspace

TASKS_SHOWN = 20


class Review(Record):
    """What `review` prints."""

    iteration: Iteration
    diff: str
    patterns: dict[str, str]
    fixed: list[Answers]
    broken: list[Answers]
    """Validation tasks."""
    removed_lines: list[str]
    """Lines that a person wrote, and that it removes or changes."""
    warnings: list[str]

    def lines(self) -> Iterator[str]:
        proposal = self.iteration
        yield f"Iteration {proposal.number} waits for your review: {proposal.summary}"
        yield f"Validation {proposal.best_before:.2f} → {proposal.score_text}. {proposal.reason}"
        yield from ["", self.diff, ""]
        yield from (f"Pattern {name}: {summary}" for name, summary in self.patterns.items())
        if proposal.evidence:
            yield proposal.evidence
        for title, tasks in (("Broken", self.broken), ("Fixed", self.fixed)):
            for task in tasks[:TASKS_SHOWN]:
                yield f"{title} {task.id}: {one_line(task.input, 100)}"
                for side in filter(None, (task.before, task.after)):
                    yield from (f"  {side.label}: {one_line(t.answer)}" for t in side.traces[:1])
            if len(tasks) > TASKS_SHOWN:
                yield f"{title}: {len(tasks) - TASKS_SHOWN} more, which --json lists."
        yield from (f"It removes or changes a line of yours. {line}" for line in self.removed_lines)
        yield from (f"Warning: {warning}" for warning in self.warnings)


def review(workspace: Workspace) -> Review | None:
    if (waiting := workspace.waiting()) is None:
        return None
    proposal = waiting.iteration
    tasks = compared(workspace, "validation", proposal.setup, proposal.parent, proposal.candidate)
    patterns, training = Wiki(workspace).patterns(), workspace.splits()["train"]
    candidate = workspace.version(proposal.candidate)
    return Review(
        iteration=proposal,
        diff=changes(workspace, proposal),
        patterns={name: patterns[name].summary for name in proposal.patterns if name in patterns},
        fixed=[task for task in tasks if task.change == "fixed"],
        broken=[task for task in tasks if task.change == "broken"],
        removed_lines=workspace.removed_lines(proposal),
        warnings=[warning for skill in candidate for warning in warnings(skill, training)],
    )
