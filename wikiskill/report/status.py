"""Where a workspace stands, and its history, as `status`, `log` and `diff` print them."""

from collections.abc import Iterator

from pydantic import Field

from wikiskill.core.history import Iteration, Veto
from wikiskill.core.record import Record
from wikiskill.core.results import Proof, Usage, ValidationScores
from wikiskill.evaluation.claims import current_proof, why_untested
from wikiskill.evaluation.summary import describe
from wikiskill.skills.skill import diff
from wikiskill.system.terminal import iteration_row
from wikiskill.util.text import one_line
from wikiskill.wiki.graph import link_problems
from wikiskill.wiki.pages import Wiki
from wikiskill.workspace.layout import VETOES, Workspace


class Status(Record):
    """A summary of a workspace, as `status` prints it."""

    workspace: str
    tasks: dict[str, int]
    skills: list[str]
    patterns: list[str]
    iterations: list[Iteration]
    validation: ValidationScores
    test: Proof | None
    untested: str = ""
    """Why `test` is None."""
    usage: Usage
    broken_links: list[str]
    orphans: list[str]
    waiting: Iteration | None = None
    """The candidate that waits for a review."""
    vetoes: list[Veto] = Field(default_factory=list)
    """The edits that were vetoed or rolled back."""

    def lines(self) -> Iterator[str]:
        yield f"Workspace: {self.workspace}"
        yield "Tasks: " + ", ".join(f"{count:,} {split}" for split, count in self.tasks.items())
        yield f"Skills: {', '.join(self.skills) or 'none'}"
        yield f"Patterns: {', '.join(self.patterns) or 'none'}"
        yield from map(iteration_row, self.iterations[-10:])
        for veto in self.vetoes[-10:]:
            yield f"You turned down iteration {veto.iteration}. {one_line(veto.reason)}".strip()
        yield from describe(self.test) if self.test else [self.untested]
        if self.waiting:
            yield f"Iteration {self.waiting.number} waits for `wikiskill review`."
        yield f"Spent: {self.usage.text}"
        yield from (f"Broken link: {link}" for link in self.broken_links)
        yield from (f"Orphan page: {page}" for page in self.orphans)


def status(workspace: Workspace) -> Status:
    wiki, history, skills = Wiki(workspace), workspace.iterations(), workspace.skills()
    broken, orphans = link_problems(wiki)
    known = {i.parent: i.best_before for i in history} | {
        i.candidate: i.best for i in history if i.verdict == "accepted"
    }
    proof, waiting = current_proof(workspace, skills), workspace.waiting()
    return Status(
        workspace=str(workspace.root),
        tasks={split: len(tasks) for split, tasks in workspace.splits().items()},
        skills=skills.names,
        patterns=list(wiki.patterns()),
        iterations=history,
        validation=ValidationScores(
            baseline=known.get(workspace.starting_skills().version), best=known.get(skills.version)
        ),
        test=proof,
        untested="" if proof else why_untested(workspace, skills),
        usage=workspace.usage(),
        broken_links=broken,
        orphans=orphans,
        waiting=waiting.iteration if waiting else None,
        vetoes=workspace.records(VETOES, Veto),
    )


def commits(workspace: Workspace) -> list[dict[str, str]]:
    """Oldest first, so that it reads as a story."""
    only = ["--", "."] if workspace.git.is_attached else []
    listing = workspace.git.run(
        "log", "--reverse", "-z", "--no-show-signature", "--format=%h%n%s%n%b", *only
    )
    entries = (f"{entry}\n\n".split("\n", 2) for entry in listing.split("\0") if entry)
    return [
        {"commit": name, "subject": subject, "body": body.strip()}
        for name, subject, body in entries
    ]


def changes(workspace: Workspace, iteration: Iteration | None) -> str:
    """One iteration's proposal, accepted or not, or else everything since the start."""
    if iteration is None:
        return diff(workspace.starting_skills().contents, workspace.skills().contents)
    versions = iteration.parent, iteration.candidate or iteration.parent
    return diff(*(workspace.version(version).contents for version in versions))
