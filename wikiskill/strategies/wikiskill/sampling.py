"""What the curator reads of the traces, and how a reading list is cut to size."""

from collections.abc import Sequence
from pathlib import Path

from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn
from wikiskill.util.text import clip

FAILURES, PASSES, IMPORTED = 5, 3, 3
TRACE_CHARS = 15_000


def sample(turn: Turn, traces: Sequence[Trace]) -> list[Trace]:
    draw = turn.random("sample")
    failed, passed = ([t for t in traces if t.passed == wanted] for wanted in (False, True))
    chosen = draw.sample(failed, min(FAILURES, len(failed))) + draw.sample(
        passed, min(PASSES, len(passed))
    )
    return chosen + imported(turn)


def imported(turn: Turn) -> list[Trace]:
    """A few imported transcripts each iteration, taking turns until all are read."""
    workspace = turn.wiki.workspace
    names = [Path(path).stem for path in workspace.glob("raw/traces/imported-*.json")]
    start = (turn.number - 1) * IMPORTED
    due = dict.fromkeys(names[(start + n) % len(names)] for n in range(IMPORTED) if names)
    return [trace for name in due if (trace := workspace.trace(name))]


class PromptBudget:
    """Fits texts to their share of the context, and keeps a list of what it cut."""

    def __init__(self, max_chars: int) -> None:
        self.max_chars = max_chars
        self.cut: list[str] = []

    def text(self, name: str, text: str, share: float) -> str:
        shown = clip(text, int(self.max_chars * share))
        if shown != text:
            self.cut.append(name)
        return shown

    def items(self, name: str, items: Sequence[str], share: float) -> list[str]:
        """The first items that fit, each of them whole."""
        left, shown = self.max_chars * share, []
        for item in items:
            if len(item) < left:
                shown.append(item)
                left -= len(item) + 1
        if missing := len(items) - len(shown):
            self.cut.append(f"{missing} of {len(items)} {name}")
            shown.append(f"[{missing} more {name} did not fit]")
        return shown

    def report(self, turn: Turn, reader: str) -> str:
        note = f"Cut to fit the {reader}'s context: {', '.join(self.cut)}." if self.cut else ""
        if note:
            turn.rollouts.progress.note(note)
        return note
