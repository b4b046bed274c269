"""Samples of inspect_ai."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case, texts
from wikiskill.tasks.formats.chat import Chat, is_chat
from wikiskill.tasks.row_files import files_under
from wikiskill.tasks.table import Table, cell_text, structured


def fits(table: Table, path: Path) -> bool:
    """Plain inputs with one target each are an ordinary table, as are lists to be matched whole."""
    if not {"input", "target"} <= {*table.columns}:
        return False
    if has_only_lists(table) and "metadata" in table.columns:
        return True
    lists = sum(isinstance(row.get("target"), list) for row in table.rows)
    return 0 < lists < len(table.rows) or any(map(_is_telling, table.rows))


def has_only_lists(table: Table) -> bool:
    """Of alternatives, as in inspect_ai, or of things that an answer has to list."""
    return "input" in table.columns and all(isinstance(r.get("target"), list) for r in table.rows)


def _is_telling(row: Mapping[str, Any]) -> bool:
    has_files = isinstance(structured(row.get("files")), dict)
    has_letters = bool(row.get("choices")) and bool(_letters(row))
    has_its_own_place = bool(row.get("sandbox") or row.get("setup"))
    return has_files or has_letters or has_its_own_place or is_chat(row.get("input"))


def _letters(row: Mapping[str, Any]) -> list[str]:
    written = " ".join(texts(structured(row.get("target"))))
    return re.findall("[A-Z]", written) if re.fullmatch(r"[A-Z](?:[, ]+[A-Z])*", written) else []


def cases(table: Table, path: Path) -> Iterator[Case]:
    for row, place in table.placed_rows():
        case = Case.of_row(row, place)
        case.chat = Chat.of(row.get("input"))
        if row.get("choices"):
            _multiple_choice(row, case)
        elif targets := texts(row.get("target")):
            case.answers = targets
            case.checks = [Check(kind="answer", values=targets)]
        _attach(structured(row.get("files")) or {}, path.parent, case)
        if row.get("setup"):
            case.obstacles.append("a `setup` script")
        if row.get("sandbox"):
            case.ignored.append("a `sandbox` of its own")
        yield case


def _multiple_choice(row: Mapping[str, Any], case: Case) -> None:
    given = structured(row["choices"])
    if isinstance(given, str):
        given = given.split(",") if "," in given else given.split()
    if not isinstance(given, list) or len(given) > len(ascii_uppercase):
        raise ValueError(f"the choices in {case.place} are not a list of at most 26. Make them one")
    choices = dict(zip(ascii_uppercase, map(cell_text, given), strict=False))
    letters = sorted(set(_letters(row)))
    if not letters or not choices.keys() >= set(letters):
        raise ValueError(
            f"the target in {case.place} is '{cell_text(row.get('target'))[:40]}', but with "
            f"choices it has to be letters from A to {max(choices)}. Correct it"
        )
    if case.chat.messages:
        # The same words whatever the target, so that they do not tell how many are right.
        lines = [f"{letter}) {choice}" for letter, choice in choices.items()]
        lines.append("Answer with the letter of each right choice.")
        case.chat.messages[-1]["content"] += "\n\n" + "\n".join(lines)
    case.answers = [", ".join(letters)]
    case.checks = [Check(kind="choices", values=letters)]


def _attach(files: Any, folder: Path, case: Case) -> None:
    if not isinstance(files, dict):
        raise ValueError(f"`files` in {case.place} does not map destinations to contents. Make it")
    for destination, value in files.items():
        text = value if isinstance(value, str) else json.dumps(value)
        if re.match(r"https?://|s3://|data:", text):
            case.obstacles.append("a file given as a URL")
        elif destination.startswith("/") or ":" in destination:
            case.obstacles.append("a file outside the agent's folder")
        elif found := files_under(folder, text):
            for short, source in found.items():
                case.files[Path(destination, *Path(short).parts[1:]).as_posix()] = source
        elif re.fullmatch(r"[\w./-]+\.[a-z]{2,4}", text):
            case.obstacles.append(f"the missing file {text}")
        else:
            case.files[destination] = text.encode(errors="replace")
