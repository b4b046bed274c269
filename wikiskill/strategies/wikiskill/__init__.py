"""WikiSkill: a curator keeps the wiki, and a ReAct proposer drafts one edit from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from wikiskill.core.errors import ReplyError
from wikiskill.core.trace import Trace
from wikiskill.models.scope import scope_within
from wikiskill.models.structured import within_context
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Findings, Plan, Proposal, Turn
from wikiskill.strategies.wikiskill import coverage, curator, small_curator
from wikiskill.strategies.wikiskill.description_draft import DescriptionDraft
from wikiskill.strategies.wikiskill.diagnosis import diagnosis
from wikiskill.strategies.wikiskill.drafts import FreeDraft
from wikiskill.strategies.wikiskill.logs import batches_of, has_new_logs, next_logs
from wikiskill.strategies.wikiskill.opening import best_opening, one_shot_draft
from wikiskill.strategies.wikiskill.practice import needs_practice
from wikiskill.strategies.wikiskill.proposer import Draft, propose
from wikiskill.strategies.wikiskill.racing import candidate_of, race, trial_tasks
from wikiskill.strategies.wikiskill.small_drafts import SmallDraft
from wikiskill.strategies.wikiskill.suspects import outvoted
from wikiskill.util.concurrency import each
from wikiskill.util.hashing import digest
from wikiskill.wiki import steering


class WikiSkill:
    """The default strategy. Under `exhaustive` it runs no trial, and is the paper's procedure."""

    def plan(self, turn: Turn) -> Plan | None:
        if turn.settings.exhaustive:
            tasks = list(turn.tasks)
        elif needs_practice(turn):
            if (sample := coverage.before_practice(turn)) is None:
                return None
            tasks = sample
        elif (batch := coverage.next_batch(turn, _has_other_evidence(turn))) is None:
            return None
        else:
            tasks = batch
        pages = turn.wiki.patterns().values() if turn.settings.wiki == "both" else ()
        if text := "\n\n".join(page.content for page in pages):  # The paper's ablation.
            notes = Skill("wiki-notes", "Notes on past attempts.", text)
            return Plan(turn.skills.with_skill(notes), tasks)
        return Plan(turn.skills, tasks)

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        suspects = {} if turn.settings.exhaustive else outvoted(turn, traces)
        trusted = [trace for trace in traces if trace.task not in suspects]
        findings = Findings()
        has_failure = not all(trace.passed for trace in trusted)
        if turn.settings.wiki != "none" and (has_failure or turn.settings.exhaustive):
            findings = await _curated(turn, trusted)
        suspects |= findings.suspect_answers
        memory = coverage.remembered(turn, traces)
        if guidance := _guidance(turn):
            memory["guidance"] = guidance
        from_logs = [name for batch in batches_of(turn) for name in batch.patterns]
        patterns = list(dict.fromkeys([*findings.patterns, *from_logs]))
        return replace(findings, patterns=patterns, memory=memory, suspect_answers=suspects)

    def next_logs(self, turn: Turn) -> list[Trace]:
        return next_logs(turn)

    async def curate_logs(self, turn: Turn, logs: list[Trace]) -> Findings:
        return await _curated(turn, [], logs)

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        if turn.settings.exhaustive:
            return await _draft(turn, traces, 0)
        suspects = turn.suspect_answers
        turn = replace(turn, tasks=[task for task in turn.tasks if task.id not in suspects])
        traces = [trace for trace in traces if trace.task not in suspects]
        if not _has_lessons(turn, traces) and not needs_practice(turn):
            return Proposal(None, summary="No training task failed.")
        chosen = await _best_draft(turn, traces)
        is_repeat = chosen.skills and any(
            i.candidate == chosen.skills.version for i in turn.history
        )
        if chosen.skills is None or is_repeat or turn.settings.wiki == "none":
            return chosen
        explain = partial(diagnosis, turn, traces, chosen)
        return replace(chosen, explain_rejection=explain)


def _has_lessons(turn: Turn, traces: Sequence[Trace]) -> bool:
    has_failure = not all(trace.passed for trace in traces)
    return has_failure or turn.settings.exhaustive or _has_other_evidence(turn)


def _has_other_evidence(turn: Turn) -> bool:
    earlier = [c.memory.get("guidance", "") for c in turn.curations if c.iteration < turn.number]
    return has_new_logs(turn) or _guidance(turn) not in ["", *earlier[-1:]]


def _guidance(turn: Turn) -> str:
    notes = steering.notes(turn.wiki)
    return digest(notes)[:8] if notes else ""


async def _curated(turn: Turn, traces: Sequence[Trace], logs: Sequence[Trace] = ()) -> Findings:
    model = turn.optimizer()
    curate = small_curator.curate if model.small else curator.curate
    return await within_context(model, lambda chars: curate(turn, traces, chars, logs))


async def _draft(
    turn: Turn, traces: Sequence[Trace], number: int, one_shot: Proposal | None = None
) -> Proposal:
    async def ask(max_chars: int) -> Proposal:
        form: Draft
        if turn.scores_loading:
            form = DescriptionDraft(turn, traces, max_chars)
        elif turn.optimizer().small:
            form = SmallDraft(turn, traces, max_chars)
        else:
            form = FreeDraft(turn, traces, max_chars, number, one_shot)
        return await propose(turn, traces, form, max_chars)

    with scope_within(number):
        return await within_context(turn.optimizer(), ask)


async def _best_draft(turn: Turn, traces: Sequence[Trace]) -> Proposal:
    one_shot = await one_shot_draft(turn)

    async def attempt(number: int) -> Proposal | ReplyError:
        try:
            return await _draft(turn, traces, number, one_shot)
        except ReplyError as error:
            return error

    results = await each(range(turn.settings.candidates), attempt, turn.settings.candidates)
    usable = [result for result in results if isinstance(result, Proposal)]
    if not usable:
        raise ReplyError(str(results[0]))
    drafts: dict[str, Proposal] = {}
    for proposal in usable:
        known = [candidate_of(draft).version for draft in drafts.values()]
        if proposal.skills is not None and proposal.skills.version not in known:
            drafts[f"draft {len(drafts) + 1}"] = proposal
    if not drafts:
        return usable[0]
    if not turn.history:
        return await best_opening(turn, traces, drafts, one_shot)
    winner, outcome = await race(turn, drafts, trial_tasks(turn, traces, drafts.values()))
    return replace(drafts[winner], evidence=outcome)
