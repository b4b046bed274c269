"""Which traces the curator reads whole."""

from collections.abc import Sequence

from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn

FAILURES, PASSES = 5, 3
TRACE_CHARS = 15_000


def sample(turn: Turn, traces: Sequence[Trace]) -> list[Trace]:
    draw = turn.random("sample")
    failed, passed = ([t for t in traces if t.passed == wanted] for wanted in (False, True))
    return draw.sample(failed, min(FAILURES, len(failed))) + draw.sample(
        passed, min(PASSES, len(passed))
    )
