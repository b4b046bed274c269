"""LangSmith's runs and their feedback."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.transcripts.ratings import Rating
from wikiskill.transcripts.runs import Run, conversation_of, text_in

_KINDS = {"tool": "tool", "retriever": "tool", "llm": "model"}


def read_langsmith(records: list[Any]) -> Iterator[Conversation]:
    by_id = {run["id"]: run for run in _runs(records)}
    trace_of = {name: run.get("trace_id") or name for name, run in by_id.items()}
    runs, ratings = defaultdict(list), defaultdict(list)
    for run in sorted(
        by_id.values(), key=lambda r: r.get("dotted_order") or r.get("start_time", "")
    ):
        runs[trace_of[run["id"]]].append(run)
    for record in records:
        if "run_type" not in record:
            trace = trace_of.get(record.get("run_id")) or record.get("trace_id")
            ratings[trace or record.get("run_id")].append(_rating(record))
    for trace, members in runs.items():
        seen = conversation_of([_run(run) for run in members])
        seen.ratings = ratings.pop(trace, []) or _averages(members[0])
        yield seen
    yield from (Conversation(ratings=unmatched) for unmatched in ratings.values())


def _runs(records: list[Any]) -> Iterator[dict[str, Any]]:
    for record in records:
        if "run_type" in record:
            yield record
            yield from _runs(record.get("child_runs") or [])


def _run(run: dict[str, Any]) -> Run:
    return Run(
        kind=_KINDS.get(run["run_type"], ""),
        name=run.get("name") or "",
        input=run.get("inputs"),
        output=run.get("outputs"),
        is_root=not run.get("parent_run_id"),
        error=run.get("error") or "",
    )


def _rating(feedback: dict[str, Any]) -> Rating:
    value = feedback.get("value") if feedback.get("score") is None else feedback["score"]
    correction = text_in(feedback.get("correction") or "")
    return Rating(feedback["key"], value, feedback.get("comment") or "", correction)


def _averages(run: dict[str, Any]) -> list[Rating]:
    return [
        Rating(name, stats.get("avg")) for name, stats in (run.get("feedback_stats") or {}).items()
    ]


def _matches(records: list[Any]) -> bool:
    keys = keys_of(records)
    return "run_type" in keys or {"run_id", "key"} <= keys


LANGSMITH = Format(name="LangSmith", matches=_matches, read=read_langsmith, joins_files=True)
