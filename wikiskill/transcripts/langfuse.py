"""Langfuse's observations and scores, or its older traces that nest both."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.transcripts.ratings import Rating
from wikiskill.transcripts.runs import Run, conversation_of, text_in

_KINDS = {"TOOL": "tool", "RETRIEVER": "tool", "GENERATION": "model"}


def read_langfuse(records: list[Any]) -> Iterator[Conversation]:
    runs: dict[str, dict[str, Any]] = defaultdict(dict)
    ratings = defaultdict(list)
    for item in _items(records):
        if "dataType" in item:
            subject = item.get("subject") or {}
            trace = item.get("traceId") or subject.get("traceId") or subject.get("id")
            ratings[trace].append(_rating(item))
        else:
            runs[item.get("traceId") or item["id"]][item["id"]] = item
    for trace, items in runs.items():
        # A trace's own record has no start time, and so comes first.
        ordered = sorted(items.values(), key=lambda item: item.get("startTime") or "")
        seen = conversation_of([_run(item) for item in ordered])
        seen.ratings = ratings.pop(trace, [])
        yield seen
    yield from (Conversation(ratings=unmatched) for unmatched in ratings.values())


def _items(records: list[Any]) -> Iterator[dict[str, Any]]:
    for record in records:
        is_page = isinstance(record, dict) and isinstance(record.get("data"), list)
        for item in record["data"] if is_page else [record]:
            if isinstance(item, dict):  # A list of traces gives only the ids of their parts.
                yield item
                yield from _items([*item.get("observations", ()), *item.get("scores", ())])


def _run(item: dict[str, Any]) -> Run:
    return Run(
        kind=_KINDS.get(item.get("type", ""), ""),
        name=item.get("name") or "",
        input=item.get("input"),
        output=item.get("output"),
        is_root=not item.get("parentObservationId"),
        error=(item.get("statusMessage") or "failed") if item.get("level") == "ERROR" else "",
    )


def _rating(score: dict[str, Any]) -> Rating:
    name, comment = score.get("name") or "", score.get("comment") or ""
    value = score.get("value")
    if score["dataType"] in ("CORRECTION", "CATEGORICAL", "TEXT"):
        value = score.get("stringValue") or value
    if score["dataType"] == "CORRECTION":
        return Rating(name, comment=comment, correction=text_in(value))
    if score["dataType"] == "TEXT":
        return Rating(name, comment=text_in(value))
    return Rating(name, value, comment)


def _matches(records: list[Any]) -> bool:
    pages = [record for record in records if isinstance(record, dict)]
    items = [item for page in pages if isinstance(page.get("data"), list) for item in page["data"]]
    keys = keys_of(items or pages)
    return bool(keys & {"dataType", "parentObservationId", "observations", "htmlPath"})


LANGFUSE = Format(name="Langfuse", matches=_matches, read=read_langfuse, joins_files=True)
