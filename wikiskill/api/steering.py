"""A person's say in learning: notes, and the review of a candidate."""

from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.core.progress import Progress
from wikiskill.learning.recorder import Recorder
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Meter
from wikiskill.strategies import Proposal
from wikiskill.util.redact import Redactor
from wikiskill.util.text import one_line
from wikiskill.wiki import steering
from wikiskill.wiki.pages import Wiki
from wikiskill.workspace.layout import VETOES, WAITING, Workspace


def note(place: Path | None, text: str) -> str:
    workspace, text = Workspace.open(place), Redactor()(text)
    if not text.strip():
        raise InputError('The note is empty. Give its text, as in: wikiskill note "Be brief."')
    with workspace.locked():
        workspace.inside(steering.NOTES)
        wiki = Wiki(workspace)
        if len(steering.notes(wiki)) + len(text) > steering.MAX_NOTES_CHARS:
            raise InputError(
                f"The notes would pass {steering.MAX_NOTES_CHARS:,} characters, and every prompt "
                f"carries them. Shorten this one, or edit {workspace.root / steering.NOTES}."
            )
        workspace.commit(steering.noting(wiki, text), f"Note: {one_line(text, 70)}")
    return f"Noted in {steering.NOTES}. The curator and the proposer see it from now on."


def decide(place: Path | None, veto: str | None) -> str:
    """Accept the candidate that waits, or veto it for this reason."""
    workspace = Workspace.open(place)
    with workspace.locked():
        workspace.adopt_edits()
        if (waiting := workspace.waiting()) is None:
            raise InputError(
                "No candidate waits for a review. `wikiskill evolve --review` finds one."
            )
        iteration, files = waiting.iteration, {WAITING: None}
        before, after = workspace.skills(), workspace.version(iteration.candidate)
        if veto is not None:
            veto = Redactor()(veto.strip())
            reason = f"The owner vetoed it, because: {veto}"
            changes = {"verdict": "rejected", "vetoed": True, "reason": reason}
            iteration = iteration.model_copy(update=changes)
        recorder = Recorder(workspace, Meter(Journal(), Progress(), workspace.usage()))
        vetoes = [] if veto is None else [steering.veto_of(iteration.number, before, after, veto)]
        recorder.decided(
            iteration,
            before,
            Proposal(after, purpose=waiting.purpose),
            {**files, **workspace.appending(VETOES, *vetoes)},
        )
    return f"{'Accepted' if veto is None else 'Vetoed'} iteration {iteration.number}."
