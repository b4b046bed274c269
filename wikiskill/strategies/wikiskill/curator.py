"""The paper's curator: one call that reads the wiki and a sample, and edits the pages."""

import re
from collections.abc import Sequence
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import EDITS, array, obj, string
from wikiskill.core.trace import Trace
from wikiskill.models.structured import ask_json
from wikiskill.skills.edits import Edit, apply_edits
from wikiskill.strategies import Findings, Turn
from wikiskill.strategies.prompt_budget import PromptBudget
from wikiskill.strategies.wikiskill.coverage import last_edit
from wikiskill.strategies.wikiskill.logs import LOGS_SHARE
from wikiskill.strategies.wikiskill.results import failure_lines
from wikiskill.strategies.wikiskill.sampling import TRACE_CHARS, sample
from wikiskill.util.text import one_line, slug
from wikiskill.wiki.pages import INDEX, LOG, Pattern
from wikiskill.wiki.verdicts import rejection_lines

FAILURES_SHARE = 0.2
_TRACES = array(string("The id of a trace that shows the pattern."))
CURATION = obj(
    ["create_patterns", "update_patterns", "suspect_answers"],
    create_patterns=array(obj(["traces"], name=string(), content=string(), traces=_TRACES)),
    update_patterns=array(obj(["traces"], name=string(), edits=EDITS, traces=_TRACES)),
    update_index=string("The whole index: one line `- NAME: problem, cause, fix` a pattern."),
    suspect_answers=array(obj(task=string("The task's id."), reason=string())),
    append_log=string("What this iteration showed."),
)


async def curate(
    turn: Turn, traces: Sequence[Trace], max_chars: int, logs: Sequence[Trace] = ()
) -> Findings:
    """Of training traces, or else of imported conversations."""
    wiki, budget, chosen = turn.wiki, PromptBudget(max_chars), logs or sample(turn, traces)
    patterns = wiki.patterns()
    each = min(TRACE_CHARS, int(max_chars * (LOGS_SHARE if logs else 0.3)) // max(len(chosen), 1))
    if shortened := sum(trace.render(each) != trace.render(10**9) for trace in chosen):
        budget.cut.append(f"parts of {shortened} traces")
    pages = [f"--- {pattern.name}\n{pattern.content}" for pattern in patterns.values()]
    failures = (
        [] if turn.settings.exhaustive else failure_lines(turn, traces, max_chars * FAILURES_SHARE)
    )
    prompt = turn.render(
        "wikiskill/curator",
        skills=budget.text("the skills", "\n".join(skill.text for skill in turn.skills), 0.1),
        index=budget.text("the index", wiki.read(INDEX), 0.06),
        pages=budget.items("pages", pages, 0.15),
        log=budget.text("the log", wiki.read(LOG), 0.05),
        rejections=budget.items("rejections", rejection_lines(turn.history)[::-1], 0.04),
        last_edit=budget.text("the last edit", last_edit(turn, traces), 0.02),
        failures=budget.items("failures", failures, FAILURES_SHARE),
        are_logs=bool(logs),
        traces=[trace.render(each) for trace in chosen],
    )
    cut = budget.report(turn, "curator")

    def accept(reply: dict[str, Any]) -> Findings:
        changed: dict[str, Pattern] = {}
        for entry in reply.get("create_patterns", []) + reply.get("update_patterns", []):
            name = page_name(entry["name"])
            old = changed.get(name) or patterns.get(name)
            if "content" in entry:
                content = entry["content"]
            elif old:
                content = apply_edits(old.content, map(Edit.model_validate, entry["edits"]))
            else:
                raise ReplyError(
                    f"There is no active pattern '{name}' to update. Create it instead."
                )
            page = Pattern(name, Pattern.parse(name, content).content, old.traces if old else ())
            changed[name] = page.citing(_evidence(str(entry), chosen, traces))
        files = wiki.writing(changed.values(), reply["update_index"])
        note = f"{reply['append_log']}\n\n{cut}".strip()
        suspects = {} if turn.settings.exhaustive else _suspects(reply, traces)
        return Findings(files, list(changed), note, suspect_answers=suspects)

    return await ask_json(turn.optimizer(), prompt, CURATION, accept)


def page_name(name: str) -> str:
    return slug(re.sub(r"^(?:wiki/)?patterns/|\.md$", "", name.strip()), "pattern")


def _evidence(entry: str, chosen: Sequence[Trace], others: Sequence[Trace]) -> list[str]:
    """The traces that an entry names, or else the failures that the curator read whole."""
    named = [
        trace
        for trace in [*chosen, *others]
        if trace.id in entry or f"'{trace.task}'" in entry or f"'traces/{trace.task}'" in entry
    ]
    return [trace.id for trace in named or [t for t in chosen if not t.passed] or chosen]


def _suspects(reply: dict[str, Any], traces: Sequence[Trace]) -> dict[str, str]:
    """A few at most: where many answers look wrong, the curator has missed a convention."""
    failed = {name: t.task for t in traces if not t.passed for name in (t.id, t.task)}
    found = {
        failed[name]: one_line(entry["reason"])
        for entry in reply.get("suspect_answers", [])
        if (name := entry["task"].removeprefix("traces/")) in failed
    }
    return found if len(found) <= max(len(traces) // 10, 1) else {}
