"""The four stages: roll out, curate, propose, validate.

Where a run stands is read from the workspace's commits, and every call since the last commit
is in the journal. So resuming is simply running again.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from wikiskill.core.errors import BudgetError, ContentRefusedError, ReplyError
from wikiskill.core.history import CurationRecord, Iteration, Scorecard, Waiting
from wikiskill.core.record import Files
from wikiskill.core.results import Result, Stop, ValidationScores
from wikiskill.core.trace import Trace
from wikiskill.evaluation.proof import prove
from wikiskill.evaluation.validator import Validator
from wikiskill.evaluation.warnings import degenerate_warning
from wikiskill.learning.controls import CONTROLS, control_skills
from wikiskill.learning.log_reading import ReadsLogs, read_logs
from wikiskill.learning.recorder import Recorder
from wikiskill.learning.reserve import Reserve
from wikiskill.learning.trial import Decision, Trial
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skills
from wikiskill.strategies import (
    Findings,
    Plan,
    Proposal,
    Resources,
    Strategy,
    Turn,
    needs_optimizer,
)
from wikiskill.strategies.examples import layout_of
from wikiskill.strategies.guards import checked_proposal
from wikiskill.util.text import CHARS_A_TOKEN
from wikiskill.workspace.layout import STOPPED


@dataclass
class Loop:
    """Runs a strategy through the four stages until it stops, and then tests the result."""

    strategy: Strategy
    resources: Resources
    validator: Validator
    test: Validator
    recorder: Recorder

    def __post_init__(self) -> None:
        self.settings = self.resources.settings
        self.rollouts = self.validator.rollouts
        self.meter = self.rollouts.budget.meter
        self.workspace = self.recorder.workspace
        self.progress = self.rollouts.progress
        self.start = self.recorder.starting_skills()
        self.reserve = Reserve(
            self.test, self.start, len(CONTROLS) if self.settings.controls else 0
        )

    async def run(self) -> Result:
        proof, detail = None, ""
        earlier = len(self.recorder.history)
        try:
            stopped = await self.learn()
        except BudgetError as error:
            stopped, detail = "budget", str(error)
        made = self.recorder.history[earlier:] or self.recorder.history
        if (
            stopped not in ("budget", "review")
            and made
            and all(i.verdict == "invalid" for i in made)
        ):
            stopped = "invalid"
            detail = f"Every proposal was invalid. {made[-1].reason}"
        held = self.reserve.release()
        if stopped == "budget" and "--max" in detail:
            detail += f" The final test had {held} set aside."
        final = self.workspace.skills()
        baseline, best = self.validator.saved(self.start), self.validator.saved(final)
        try:
            if best and stopped != "review":  # Looks at the test split are few.
                controls = {}
                if self.settings.controls:
                    # Pasted examples get the layout that learning found best for this agent.
                    layout = layout_of(final.prompt)
                    controls = await control_skills(self.resources, self.start, layout=layout)
                proof, files = await prove(self.test, self.start, final, controls)
                self.recorder.tested(proof, files)
        except BudgetError as error:
            stopped, detail = "budget", f"{error} The final test is unfinished."
        self.recorder.commit({STOPPED: detail or None}, "Record the spend")
        return Result(
            iterations=self.recorder.history,
            validation=ValidationScores(
                baseline=baseline.score if baseline else None, best=best.score if best else None
            ),
            test=proof,
            usage=self.meter.usage,
            rollouts=self.meter.rollouts,
            stopped=stopped,
            detail=detail,
            skills=final.names,
            workspace=str(self.workspace.root),
            skill_tokens=round(len(final.prompt) / CHARS_A_TOKEN),
            suspect_answers=self._turn(final, 0).suspect_answers,
            removed_lines=self.workspace.removed_lines(),
        )

    async def learn(self) -> Stop:
        if self.workspace.waiting():
            return "review"
        await self._preflight()
        if (baseline := await self._measure(self.start)).degenerate:
            self.progress.note(f"Warning: {degenerate_warning(baseline)}")
        while True:
            skills = self.workspace.skills()
            best = await self._measure(skills)
            if best.score >= 1:
                return "perfect"
            if len(self.recorder.history) >= self.settings.iterations:
                return "iterations"
            turn = self._turn(skills, best.score)
            if (plan := self.strategy.plan(turn)) is None:
                return "strategy"
            await self._iterate(turn, plan, best)
            if self.workspace.waiting():
                return "review"

    async def _iterate(self, turn: Turn, plan: Plan, best: Scorecard) -> None:
        if (traces := self.recorder.curated_traces(turn.number, self.settings.strategy)) is None:
            if isinstance(self.strategy, ReadsLogs):
                budget = self.rollouts.budget
                await read_logs(self.strategy, turn, self.recorder, budget, self.progress)
            traces = await self._roll_out(turn, plan)
            await self._curate(turn, traces)
        try:
            proposal = await self._propose(turn, traces)
        except (ReplyError, ContentRefusedError) as error:
            reason = f"The proposal could not be used: {error}"
            self._record(turn, Proposal(None), Decision(verdict="invalid", reason=reason), {})
        else:
            decision, files = await self._validate(turn, proposal, best)
            if decision.verdict == "rejected":
                proposal = await self._explained(proposal)
            self._record(turn, proposal, decision, files)

    async def _explained(self, rejected: Proposal) -> Proposal:
        more = ""
        if rejected.explain_rejection:
            with contextlib.suppress(BudgetError):  # The verdict is paid for, and must be saved.
                more = await rejected.explain_rejection()
        return replace(rejected, evidence=f"{rejected.evidence}\n{more}".strip())

    async def _roll_out(self, turn: Turn, plan: Plan) -> list[Trace]:
        stage, cache_scope = f"Iteration {turn.number}: training", self._cache_scope(turn.number)
        async with self.reserve.watching():
            traces = await self.rollouts.training(stage, plan.tasks, plan.skills, cache_scope)
        self._warn_if_unused(plan.skills, traces)
        return traces

    async def _curate(self, turn: Turn, traces: Sequence[Trace]) -> None:
        self.recorder.compact_if_due(self.settings.wiki_budget)
        self.progress.stage(f"Iteration {turn.number}: curating")
        try:
            with scope(turn.number, "curate", self.settings.seed):
                findings = await self.strategy.curate(turn, traces)
        except (ReplyError, ContentRefusedError) as error:
            findings = Findings(note=f"The curator's reply could not be used: {error}")
            self.progress.note(findings.note)
        curation = CurationRecord(
            iteration=turn.number,
            train_score=fmean([trace.points for trace in traces] or [0]),
            traces=[trace.id for trace in traces],
            patterns=list(findings.patterns),
            memory=findings.memory,
            suspect_answers={
                task.id: (task.answer, findings.suspect_answers[task.id])
                for task in turn.tasks
                if task.id in findings.suspect_answers
            },
            strategy=self.settings.strategy,
        )
        self.recorder.curated(curation, traces, findings)

    async def _propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        self.progress.stage(f"Iteration {turn.number}: proposing")
        with scope(turn.number, "propose", self.settings.seed):
            return checked_proposal(turn, await self.strategy.propose(turn, traces))

    async def _validate(
        self, turn: Turn, proposal: Proposal, best: Scorecard
    ) -> tuple[Decision, Files]:
        if proposal.skills is None:
            return Decision(verdict="no_action"), {}
        trial = Trial(self.validator, turn, proposal.skills, best)
        async with self.reserve.watching():
            card = await trial.score(proposal.needs_whole_score, self._cache_scope(turn.number))
        return trial.decide(card), self.validator.saving(proposal.skills, card)

    def _record(self, turn: Turn, proposal: Proposal, decision: Decision, files: Files) -> None:
        if self.workspace.skills().version != turn.skills.version:
            return  # Edited by hand meanwhile: score that edit, and propose again on top of it.
        iteration = Iteration(
            number=turn.number,
            skill=proposal.skill,
            summary=proposal.summary,
            patterns=list(proposal.patterns),
            best_before=turn.best,
            evidence=proposal.evidence,
            parent=turn.skills.version,
            setup=self.validator.setup,
            rollouts=self.meter.rollouts,
            **decision.model_dump(),
        )
        if self.settings.review and iteration.verdict == "accepted":
            self.recorder.waits(Waiting(iteration=iteration, purpose=proposal.purpose), files)
            return
        self.recorder.decided(iteration, turn.skills, proposal, files)
        self.progress.iteration(iteration)

    async def _measure(self, skills: Skills) -> Scorecard:
        """The best score is always that of the skills on disk, under today's tasks and model."""
        if (card := self.validator.saved(skills)) is None:
            async with self.reserve.watching():
                which = "starting" if skills.version == self.start.version else "current"
                card = await self.validator.measure(skills, f"Validation: {which} skills")
            self.recorder.measured(skills, card, self.validator.saving(skills, card))
            self.progress.note(f"Validation score: {card.score:.2f}.")
        return card

    async def _preflight(self) -> None:
        """Find a wrong key or a broken agent before anything else is paid for."""
        skills, cache = self.workspace.skills(), self.rollouts.cache
        if (
            self.recorder.history
            or not self.settings.iterations
            or not needs_optimizer(self.strategy)
        ):
            return
        self.progress.stage("Checking the optimizer and the agent")
        optimizer = self.resources.optimizer()
        if not await cache.recall(checked := f"checked/{optimizer.fingerprint}"):
            await optimizer.check()
            await cache.remember(checked, True)
        await self.resources.rollouts.one(self.resources.tasks[0], skills, self._cache_scope(1))

    def _turn(self, skills: Skills, best: float) -> Turn:
        history, curations = self.recorder.history, self.recorder.curations
        return Turn(
            **vars(self.resources),
            number=len(history) + 1,
            skills=skills,
            best=best,
            history=history,
            curations=curations,
        )

    def _cache_scope(self, number: int) -> str:
        """Rollouts are reused within a scope. The paper's procedure has one for each iteration."""
        return f"iteration-{number}/" if self.settings.exhaustive else ""

    def _warn_if_unused(self, skills: Skills, traces: Sequence[Trace]) -> None:
        if len(skills) and traces and all(trace.skills_used == [] for trace in traces):
            self.progress.note(
                "Warning: the agent never loaded a skill. The description may not match the "
                "tasks, or the client may not be allowed to load skills."
            )
