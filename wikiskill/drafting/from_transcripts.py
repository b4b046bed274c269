"""Tasks from conversations that a user corrected, or rated well."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wikiskill.core.corrections import corrects, first_correction
from wikiskill.core.errors import ContentRefusedError, ReplyError
from wikiskill.core.progress import Progress
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import array, obj, string
from wikiskill.core.trace import Step, Trace
from wikiskill.drafting.rows import FROM_A_LOG, MODEL_WRITTEN, Drafted, Rows
from wikiskill.models.model import Model
from wikiskill.models.structured import ask_json
from wikiskill.tasks.formats.chat import Chat
from wikiskill.transcripts.reader import Logs
from wikiskill.util.text import clip, fold, one_line

SHORT_ANSWER_WORDS = 3
MIDDLING = 0.5
"""With a better rating than this, a comment is no objection."""


class Lesson(NamedTuple):
    """A request, the agent's reply, and what a person made of that."""

    request: str
    reply: str
    objection: str
    """Empty if the reply was rated well."""


async def from_transcripts(
    logs: Logs, to: Path, limit: int | None, optimizer: Model | None, progress: Progress
) -> Drafted:
    file, skipped = Rows(to), {}
    # Where one request was both approved and corrected, the correction wins.
    waiting = sorted(logs.traces.values(), key=lambda trace: trace.passed)
    for trace in waiting:
        if warning := _contradiction(trace, logs.corrections.get(trace.id, ""), file):
            progress.note(warning)
    waiting = [trace for trace in waiting if trace.id not in file.done]
    progress.stage("Drafting tasks from conversations", len(waiting))
    try:
        for trace in waiting:
            if limit and len(file.rows) >= limit:
                break
            if reason := await _add(trace, logs.corrections.get(trace.id, ""), file, optimizer):
                skipped[trace.id] = reason
            progress.advance()
    finally:
        file.save()
    return Drafted(file=str(to), tasks=len(file.rows), skipped=skipped, source="conversation")


def _contradiction(trace: Trace, correction: str, file: Rows) -> str:
    """A row is never rewritten, since a person may have edited it."""
    lesson = _lesson(trace, correction)
    if not lesson or not lesson.objection or not (row := file.row_for(lesson.request)):
        return ""
    expected = f"{row.get('answer') or ''} {row.get('assertions') or ''}"
    if row.get("origin") != FROM_A_LOG or fold(one_line(lesson.objection, 100)[:90]) in fold(
        expected
    ):
        return ""
    return (
        f"Warning: check the row {row.get('id')} of {file.path}. A user has since said of the same "
        f"request: {one_line(lesson.objection)}"
    )


async def _add(trace: Trace, correction: str, file: Rows, optimizer: Model | None) -> str:
    """Why it makes no task, if it does not."""
    if (lesson := _lesson(trace, correction)) is None:
        if trace.score is None:
            return "it has no rating and no correction"
        return "its rating does not say what was right"
    if file.has(lesson.request):
        return "its request is a task already"
    right = correction if lesson.objection else lesson.reply
    if right and all(len(text.split()) <= SHORT_ANSWER_WORDS for text in (right, lesson.reply)):
        file.add(trace.id, lesson.request, right, [], FROM_A_LOG)
    elif optimizer is None:
        file.add(trace.id, lesson.request, "", [_assertion(lesson)], FROM_A_LOG)
    else:
        try:
            assertions = await _written(lesson, optimizer)
        except (ReplyError, ContentRefusedError):
            return "the optimizer's reply could not be used"
        if not assertions:
            file.done[trace.id] = None
            return "the optimizer found nothing in it to check"
        file.add(trace.id, lesson.request, "", assertions, MODEL_WRITTEN)
    return ""


def _lesson(trace: Trace, correction: str) -> Lesson | None:
    is_displeased = corrects(trace.feedback) if trace.score is None else trace.score <= MIDDLING
    objection, steps = correction or (trace.feedback if is_displeased else ""), trace.steps
    position = first_correction(trace)
    # A record's own correction is of its last reply, which may be to a later request.
    if position is not None and not (correction and _asks_more(steps[position + 1 :])):
        objection, steps = correction or steps[position].user_turn, steps[:position]
    if not objection and not trace.passed:
        return None
    turns = [{"role": "user", "content": trace.input}]
    for step in steps:
        if step.user_turn:
            turns.append({"role": "user", "content": step.user_turn})
        elif step.kind == "message" and turns[-1]["role"] == "assistant":
            turns[-1]["content"] = step.text
        elif step.kind == "message":
            turns.append({"role": "assistant", "content": step.text})
    while len(turns) > 1 and turns[-1]["role"] == "user":  # Such as "Thanks".
        turns.pop()
    reply = turns.pop()["content"] if len(turns) > 1 else trace.answer
    return Lesson(Chat.of(turns).text, reply, objection) if reply or objection else None


def _asks_more(steps: Sequence[Step]) -> bool:
    turns = [step.user_turn for step in steps if step.user_turn]
    return any(len(turn.split()) > 2 and "thank" not in turn.lower() for turn in turns)


def _assertion(lesson: Lesson) -> str:
    if lesson.objection:
        return f'The reply heeds what a user said of an earlier one: "{lesson.objection}"'
    return f'The reply agrees in substance with one that a user approved: "{lesson.reply}"'


async def _written(lesson: Lesson, model: Model) -> list[str]:
    texts = {name: clip(text, model.prompt_chars // 5) for name, text in lesson._asdict().items()}
    schema = obj(assertions=array(string(minLength=5, maxLength=300), maxItems=3))
    prompt = Prompts().render("draft/assertions", **texts)
    return await ask_json(model, prompt, schema, lambda reply: list(reply["assertions"]), 250)
