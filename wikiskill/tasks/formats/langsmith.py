"""LangSmith's exports, which name no grader and so become an ordinary table."""

from typing import Any

from wikiskill.core.settings import Settings
from wikiskill.tasks import names
from wikiskill.tasks.formats.case import listed, mapping
from wikiskill.tasks.formats.chat import Chat, is_chat
from wikiskill.tasks.reader import SPLIT_NAMES
from wikiskill.tasks.table import Table, cell_text, from_records


def fits(table: Table) -> bool:
    given = [row["inputs"] for row in table.rows if row.get("inputs")]
    if given and all(isinstance(inputs, dict) for inputs in given):
        return True
    prefixes = {column.partition("_")[0] for column in table.columns if "_" in column}
    has_plain_input = "input" in map(names.plain, table.columns)
    return {"input", "output"} <= prefixes and not has_plain_input


def flattened(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """With a column for each input and output, and settings that name those columns."""
    inputs: dict[str, None] = {}
    outputs: dict[str, None] = {}
    records = []
    for row, place in table.placed_rows():
        given, wanted = _side(row, "input", place), _side(row, "output", place)
        wanted = {f"output_{key}" if key in given else key: wanted[key] for key in wanted}
        inputs |= dict.fromkeys(given)
        outputs |= dict.fromkeys(wanted)
        rest = {name: row[name] for name in ("id", "split", "split_group", "files") if name in row}
        splits = listed(mapping(row.get("metadata"), f"`metadata` in {place}").get("dataset_split"))
        if known := [name for name in map(cell_text, splits) if name.lower() in SPLIT_NAMES]:
            rest["split"] = known[0]
        records.append((place, rest | given | wanted))
    answers = list(outputs) if len(outputs) == 1 else names.candidates("answer", list(outputs))
    if outputs and len(answers) != 1 and not settings.answer:
        raise ValueError(f"it has several outputs ({', '.join(outputs)}). Name one with --answer")
    columns = {
        "input": settings.input or ",".join(inputs),
        "answer": settings.answer or next(iter(answers), None),
    }
    return from_records(records), settings.model_copy(update=columns)


def _side(row: dict[str, Any], side: str, place: str) -> dict[str, Any]:
    values = mapping(row.get(f"{side}s"), f"`{side}s` in {place}") or {
        name.removeprefix(f"{side}_"): row[name] for name in row if name.startswith(f"{side}_")
    }
    return {key.strip().lower(): _text(value, side, place) for key, value in values.items()}


def _text(value: Any, side: str, place: str) -> Any:
    messages = [value] if isinstance(value, dict) else value
    if not is_chat(messages):
        return value
    chat = Chat.of(messages)
    if chat.obstacles:
        raise ValueError(f"{place} has {chat.obstacles[0]}, which cannot be honoured. Remove it")
    return chat.messages[-1]["content"] if side == "output" and chat.messages else chat.text
