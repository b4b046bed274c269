"""A skill's evals/evals.json, as skill-creator and agentskills write it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case, listed, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.files import read_text
from wikiskill.tasks.row_files import files_under
from wikiskill.tasks.table import Table, cell_text

_CHECKS = ("expectations", "assertions")
_UNDERSTOOD = {"id", "prompt", "expected_output", "files", "split", "split_group", *_CHECKS}
_FOR_PEOPLE = {"name", "eval_name", "description", "trap", "tags", "category", "notes"}
_SENTENCE = ("text", "assertion", "description", "check")


def fits(table: Table, path: Path) -> bool:
    if "prompt" not in table.columns:
        return False
    # Any table may have a prompt and an expected output, which is then the text to match.
    is_a_skills = path.name.lower() == "evals.json" or _names_a_skill(path)
    has_checks = any(name in table.columns for name in _CHECKS)
    return has_checks or (is_a_skills and "expected_output" in table.columns)


def _names_a_skill(path: Path) -> bool:
    return path.suffix.lower() == ".json" and path.is_file() and '"skill_name"' in read_text(path)


def cases(table: Table, path: Path) -> Iterator[Case]:
    for row, place in table.placed_rows():
        case = Case.of_row(row, place)
        case.chat = Chat.of(row.get("prompt"))
        written = [_sentence(item, case) for name in _CHECKS for item in listed(row.get(name))]
        sentences = texts(written) or texts(row.get("expected_output"))
        case.checks = [Check(kind="judge", values=[sentence]) for sentence in sentences]
        for name in row.keys() - _UNDERSTOOD - _FOR_PEOPLE:
            if row[name]:
                case.ignored.append(f"the field `{name}`")
        for file in listed(row.get("files")):
            _attach(file, path, case)
        yield case


def _sentence(item: Any, case: Case) -> str:
    if not isinstance(item, dict):
        return cell_text(item)
    sentence = next((cell_text(item[name]) for name in _SENTENCE if item.get(name)), "")
    if not sentence:
        case.ignored.append(f"an assertion with only the fields {', '.join(map(str, item))}")
    return sentence


def _attach(file: Any, path: Path, case: Case) -> None:
    if isinstance(file, dict) and "content" in file:
        name = cell_text(file.get("path") or file.get("name"))
        case.files[name] = str(file["content"]).encode(errors="replace")
        return
    name = cell_text(file)
    skill = path.parent.parent if path.parent.name.lower() == "evals" else path.parent
    found = files_under(skill, name) or files_under(path.parent, name)
    if not found or path in found.values():
        case.obstacles.append(f"the missing file {name}" if not found else "its answers attached")
        return
    for short, source in found.items():
        is_taken = case.files.get(short, source) != source
        case.files[source.relative_to(skill).as_posix() if is_taken else short] = source
        # A prompt may cite its file by a longer path, which then has to work too.
        if short in case.chat.text and not is_taken:
            for word in re.findall(r"[\w./~-]+", case.chat.text):
                cited = word.rstrip(".")
                if cited.endswith(f"/{short}") and cited[0] not in "/~" and ".." not in cited:
                    case.files[cited] = source
