"""Training results in one line each, so that the optimizer can see all of them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn
from wikiskill.util.text import fold, one_line

GROUPED_FROM = 30
FIELD_CHARS, SHORT_FIELD_CHARS = 500, 160


def result_line(trace: Trace, chars: int = FIELD_CHARS) -> str:
    fields = {"input": trace.input, "answered": trace.answer}
    if not trace.passed:
        fields["expected"] = trace.expected
        feedback = trace.failure or trace.feedback
        # The text graders' feedback only repeats the two answers.
        if not feedback.startswith(f"Expected {one_line(trace.expected)!r}, got"):
            fields["feedback"] = feedback
        fields["skills used"] = " ".join(trace.skills_used or ())
    shown = [f"{name}: {one_line(text, chars)}" for name, text in fields.items() if text]
    return " | ".join([f"traces/{trace.task}: {trace.outcome}", *shown])


def failure_lines(turn: Turn, traces: Sequence[Trace], max_chars: float) -> list[str]:
    """Many failures are grouped. If they do not all fit, each group keeps its count and a share."""
    failed = [trace for trace in traces if not trace.passed]
    lines = {trace.id: result_line(trace) for trace in failed}
    if sum(map(len, lines.values())) > max_chars:
        lines = {trace.id: result_line(trace, SHORT_FIELD_CHARS) for trace in failed}
    if len(failed) < GROUPED_FROM:
        return list(lines.values())
    categories = {task.id: task.category for task in turn.tasks}
    groups = defaultdict(list)
    for trace in failed:
        groups[_kind(trace, categories.get(trace.task, ""), bool(turn.labels))].append(trace)
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    headings = {name: f"## {name}: {len(members)} failed" for name, members in ordered}
    chars_left, kept = max_chars - sum(len(heading) + 1 for heading in headings.values()), set()
    for row in zip_longest(*(members for _, members in ordered)):
        for trace in filter(None, row):
            chars_left -= len(lines[trace.id]) + 1
            if chars_left > 0:
                kept.add(trace.id)
    return [
        line
        for name, members in ordered
        for line in [headings[name], *(lines[trace.id] for trace in members if trace.id in kept)]
    ]


def _kind(trace: Trace, category: str, has_labels: bool) -> str:
    if trace.failure:
        return one_line(trace.failure, 60)
    if has_labels:
        return f"Expected {fold(trace.expected)}"
    return category or "Wrong answers"
