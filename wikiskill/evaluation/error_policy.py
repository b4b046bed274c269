"""When the agent's errors are failed tasks, and when they stop the run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.graders.form import right_in_substance
from wikiskill.util.text import label_key

_COMPLAINT = re.compile(
    r"\blog(?:ged)?[ -]?in\b|\bsign(?:ed)? in\b|unauthori[sz]ed|authenticat|\bapi[ _-]?key"
    r"|forbidden|\bdenied|expired|quota|rate.?limit|usage limit|\bcredits?\b"
    r"|unavailable|not found|timed? ?out|^\W*(?:error|fatal|exception|traceback|usage)\b"
    r"|connection (?:refused|reset)|overloaded|\bretry\b|try again",
    re.I,
)
_DOES_NOT_KNOW = re.compile(r"\b(?:know|idea|sure|answer|guess)\b|\bis unknown", re.I)
FEWEST_TASKS = 3


@dataclass(frozen=True)
class ErrorPolicy:
    """A task that keeps crashing the agent scores zero, as long as such tasks are few."""

    max_share: float = 0.2
    graded_on_reply: bool = True
    """False where the work lies in actions or files, so that "Done" is a fine reply."""
    tries: int = 3
    health_checks: int = 3
    """Other tasks to try after a crash. If they all crash too, it is an outage."""

    def allowed(self, tasks: int) -> int:
        """Any share above zero allows one, so that a small split is not held up by one task."""
        return max(int(self.max_share * tasks), 1) if self.max_share else 0


def said(trace: Trace) -> str:
    """The reply, or else a program's standard error, without any quotation of the task."""
    text = trace.answer or " ".join(step.text for step in trace.steps[-1:])
    return text.replace(trace.input, "...").strip() if trace.input else text


def same_reply(first: str, second: str) -> bool:
    """Complaints differ in their request ids and times."""
    return re.sub(r"\w*\d\w*", "", first) == re.sub(r"\w*\d\w*", "", second)


def common_complaint(
    results: Sequence[tuple[Task, Trace]], labels: Sequence[str], graded_on_reply: bool
) -> str | None:
    """The reply, if every task got the same one and it is no attempt at an answer.

    One label, one word or "I don't know" for everything is only a weak agent.
    """
    if len({task.id for task, _ in results}) < FEWEST_TASKS:
        return None
    reply = said(results[0][1])
    if any(trace.score or not same_reply(said(trace), reply) for _, trace in results):
        return None
    answers = {label_key(text) for text in [*labels, *(task.answer for task, _ in results)]}
    if label_key(reply) in answers:
        return None
    if any(right_in_substance(task, trace.answer, labels) for task, trace in results):
        return None
    is_sentence = len(re.findall(r"[^\W\d]{2,}", reply)) > 1 and not _DOES_NOT_KNOW.search(reply)
    is_identical = all(trace.answer == reply for _, trace in results)
    if _COMPLAINT.search(reply) or (is_sentence and is_identical and graded_on_reply):
        return reply
    return None
