"""The commits of a run, worded so that `git log` tells its story."""

from collections.abc import Sequence

from wikiskill.core.history import CurationRecord, Iteration, LogBatch, Scorecard, Waiting
from wikiskill.core.record import Files
from wikiskill.core.results import Proof
from wikiskill.core.trace import Trace
from wikiskill.evaluation.summary import describe
from wikiskill.models.meter import Meter
from wikiskill.report.readme import readme
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Findings, Proposal
from wikiskill.util.text import one_line, plural
from wikiskill.wiki import compaction
from wikiskill.wiki.hand_edits import keeping_hand_edits
from wikiskill.wiki.pages import Wiki
from wikiskill.wiki.verdicts import headline, recording
from wikiskill.workspace.layout import (
    CURATIONS,
    ITERATIONS,
    LOG_BATCHES,
    SPEND,
    START,
    WAITING,
    Workspace,
    saving,
    saving_version,
)


class Recorder:
    """Turns each stage's result into one commit, and keeps the history that those hold."""

    def __init__(self, workspace: Workspace, meter: Meter) -> None:
        self.workspace, self.meter, self.wiki = workspace, meter, Wiki(workspace)
        self.history, self.curations = workspace.iterations(), workspace.curations()

    def commit(self, files: Files, message: str) -> None:
        self.workspace.commit({**files, **saving(SPEND, self.meter.usage)}, message)

    def starting_skills(self) -> Skills:
        """Whatever is in skills/ until a proposal has been accepted."""
        if any(iteration.verdict == "accepted" for iteration in self.history):
            return self.workspace.starting_skills()
        skills = self.workspace.skills()
        if skills.version != self.workspace.starting_skills().version:
            files = {START: f"{skills.version}\n", **saving_version(skills)}
            self.workspace.commit(files, f"Start from {_names(skills)}")
        return skills

    def measured(self, skills: Skills, card: Scorecard, files: Files) -> None:
        self.commit(files, f"Validation score with {_names(skills)}: {card.score:.2f}")

    def curated(
        self, curation: CurationRecord, traces: Sequence[Trace], findings: Findings
    ) -> None:
        found = f"found {', '.join(curation.patterns)}" if curation.patterns else "no new pattern"
        title = f"Iteration {curation.iteration}: {found}"
        scored = ""
        if traces:
            scored = f"Training score {curation.train_score:.2f} on {plural(len(traces), 'task')}."
        suspects = [
            f"\n\nThe answer of task {task} looks wrong. {reason}"
            for task, reason in findings.suspect_answers.items()
        ]
        story = f"{scored}\n\n{findings.note}{''.join(suspects)}".strip()
        files = {
            **keeping_hand_edits(self.workspace, findings.files),
            **self.workspace.appending(CURATIONS, curation),
            **self.wiki.logging(title, story),
        }
        for trace in traces:
            if not (self.workspace.root / trace.path).exists():  # Traces are immutable.
                files |= saving(trace.path, trace)
        subject = one_line(title, 100)
        body = story if subject == title else f"{title}\n\n{story}"
        self.commit(files, f"{subject}\n\n{body}")
        self.curations.append(curation)

    def read_logs(self, batch: LogBatch, findings: Findings) -> None:
        title = f"Iteration {batch.iteration}: read {plural(len(batch.traces), 'conversation')}"
        files = {
            **keeping_hand_edits(self.workspace, findings.files),
            **self.workspace.appending(LOG_BATCHES, batch),
            **self.wiki.logging(title, findings.note),
        }
        self.commit(files, f"{title}\n\n{findings.note}")

    def waits(self, waiting: Waiting, files: Files) -> None:
        iteration = waiting.iteration
        title = (
            f"Iteration {iteration.number}: waits for review (validation {iteration.score_text})"
        )
        self.commit({**files, **saving(WAITING, waiting)}, f"{title}\n\n{iteration.summary}")

    def curated_traces(self, number: int, strategy: str) -> list[Trace] | None:
        """The traces of an iteration that was interrupted after its curator had finished."""
        if not self.curations or self.curations[-1].iteration != number:
            return None
        if (self.curations[-1].strategy or "wikiskill") != strategy:
            return None
        return [
            trace for name in self.curations[-1].traces if (trace := self.workspace.trace(name))
        ]

    def decided(
        self, iteration: Iteration, before: Skills, proposal: Proposal, files: Files
    ) -> None:
        after = before if proposal.skills is None else proposal.skills
        accepted = iteration.verdict == "accepted"
        files = {
            **files,
            **(self.workspace.installing(after) if accepted else {}),
            **recording(self.wiki, iteration, before, after, proposal.purpose),
            **self.workspace.appending(ITERATIONS, iteration),
            **readme([*self.history, iteration], after if accepted else before, None),
        }
        self.commit(files, f"{headline(iteration)}\n\n{iteration.summary}\n\n{iteration.reason}")
        self.history.append(iteration)

    def tested(self, proof: Proof, files: Files) -> None:
        page = readme(self.history, self.workspace.skills(), proof)
        verdict, *details = describe(proof)
        self.commit({**files, **page}, "\n".join([verdict.removesuffix("."), "", *details]))

    def compact_if_due(self, budget: int) -> None:
        if compaction.size(self.wiki) > budget:
            files, message = compaction.compacting(self.wiki, budget)
            self.workspace.commit(keeping_hand_edits(self.workspace, files), message)


def _names(skills: Skills) -> str:
    return one_line(", ".join(skills.names), 60) or "no skill"
