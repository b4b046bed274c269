"""Cut what the optimizer reads to the size of its context."""

from collections.abc import Sequence

from wikiskill.strategies import Turn
from wikiskill.util.text import clip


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
