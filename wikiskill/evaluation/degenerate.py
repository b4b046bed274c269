"""Signs that an agent is not really trying, so that any skill would look like a large gain."""

import re
from collections import Counter
from collections.abc import Sequence

from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.graders.stated import final_answer
from wikiskill.util.json_text import find_json
from wikiskill.util.text import fold, label_key, one_line

FEWEST_TASKS = 4
NEARLY_ALL, MOST = 0.8, 0.5
# One answer may rightly be that common, so it has to exceed its true share by this much.
EXCESS = 0.15


def degenerate_replies(results: Sequence[tuple[Task, Trace]], labels: Sequence[str]) -> str:
    """A clause such as "it gave the same answer to 9 of 10 tasks", or nothing."""
    total = len(results)
    if total < FEWEST_TASKS:
        return ""
    wrong = [(task, trace) for task, trace in results if not trace.passed]
    # An agent that is graded on its files, and not on expected text, need not say anything.
    graded_on_text = [(task, fold(final_answer(t.answer))) for task, t in wrong if task.answer]
    empty = sum(bool(t.failure or (task.answer and not t.answer.strip())) for task, t in wrong)
    echoed = sum(_echoes(task, fold(final_answer(trace.answer))) for task, trace in wrong)
    unparsable = sum(_is_unparsable(task, reply, labels) for task, reply in graded_on_text)
    if empty > MOST * total:
        return f"its reply was empty or unfinished on {empty} of {total} tasks"
    if echoed > MOST * total:
        return f"it echoed the input on {echoed} of {total} tasks"
    if same := _same_answer(results):
        return same
    if unparsable > MOST * total:
        return f"its reply was unparsable on {unparsable} of {total} tasks"
    return ""


def _echoes(task: Task, reply: str) -> bool:
    text = fold(task.input)
    return bool(text) and text in reply and len(reply) < 1.5 * len(text) + 20


def _same_answer(results: Sequence[tuple[Task, Trace]]) -> str:
    if not all(task.answer for task, _ in results):
        return ""
    replies = Counter(label_key(final_answer(trace.answer)) for _, trace in results)
    reply, count = replies.most_common(1)[0]
    right = sum(t.passed for _, t in results if label_key(final_answer(t.answer)) == reply)
    total = len(results)
    if count >= NEARLY_ALL * total and count - right > EXCESS * total:
        return f"it gave the same answer, {one_line(reply, 40)!r}, to {count} of {total} tasks"
    return ""


def _is_unparsable(task: Task, reply: str, labels: Sequence[str]) -> bool:
    if labels:
        spaced = reply.replace("_", " ")
        return not any(fold(label).replace("_", " ") in spaced for label in labels)
    if re.fullmatch(r"[-+$€£]?[\d.,]+%?", task.answer):
        return not re.search(r"\d", reply)
    return _has_json(task.answer) and task.answer[0] in "{[" and not _has_json(reply)


def _has_json(text: str) -> bool:
    try:
        find_json(text)
    except ValueError:
        return False
    return True
