"""Which traces the curator reads whole."""

from collections.abc import Sequence
from pathlib import Path

from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn

FAILURES, PASSES, IMPORTED = 5, 3, 3
TRACE_CHARS = 15_000


def sample(turn: Turn, traces: Sequence[Trace]) -> list[Trace]:
    draw = turn.random("sample")
    failed, passed = ([t for t in traces if t.passed == wanted] for wanted in (False, True))
    chosen = draw.sample(failed, min(FAILURES, len(failed))) + draw.sample(
        passed, min(PASSES, len(passed))
    )
    return chosen + imported(turn)


def has_unread_imports(turn: Turn) -> bool:
    return turn.settings.wiki != "none" and bool(_unread(turn))


def imported(turn: Turn) -> list[Trace]:
    """A few imported transcripts each iteration, until all are read."""
    return [
        trace for name in _unread(turn)[:IMPORTED] if (trace := turn.wiki.workspace.trace(name))
    ]


def _unread(turn: Turn) -> list[str]:
    earlier = [curation for curation in turn.curations if curation.iteration < turn.number]
    read = {name for curation in earlier for name in curation.memory.get("imported", ())}
    names = [Path(path).stem for path in turn.wiki.workspace.glob("raw/traces/imported-*.json")]
    return [name for name in names if name not in read]
