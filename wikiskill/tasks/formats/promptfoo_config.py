"""promptfooconfig.yaml: its prompt, and the files of tests that it names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.tasks.formats.case import Case, listed, mapping
from wikiskill.tasks.formats.chat import is_chat
from wikiskill.tasks.formats.files import read_text, read_yaml
from wikiskill.tasks.formats.promptfoo_tests import Suite, tests_in
from wikiskill.tasks.formats.promptfoo_text import CODE, FILE, from_file
from wikiskill.tasks.table import cell_text, read_table, structured

_PROMPT_FILE = re.compile(r"[^\s{]+\.(?:txt|md|j2|json|ya?ml)")
_MAX_BYTES = 20_000_000


def fits(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml", ".json") or path.stat().st_size > _MAX_BYTES:
        return False
    text = read_text(path)
    if not re.search(r"""\bprompts["']?\s*:""", text) or not re.search(r"\btests\b", text):
        return False
    config = _load(path)
    return isinstance(config, dict) and {"prompts", "tests"} <= config.keys()


def _load(path: Path) -> Any:
    return structured(read_text(path)) if path.suffix.lower() == ".json" else read_yaml(path)


def cases(path: Path) -> Iterator[Case]:
    config, folder = _load(path), path.parent
    prompts = [prompt for entry in listed(config["prompts"]) for prompt in _prompts(entry, folder)]
    if not prompts:
        raise ValueError("it has no prompt. Add one under `prompts`")
    ignored = [f"`{name}`" for name in ("scenarios", "extensions") if config.get(name)]
    if len(prompts) > 1:
        ignored.append(f"any of the {len(prompts)} prompts but the first")
    default = config.get("defaultTest")
    if isinstance(default, str) and default.startswith(FILE):
        default = _load(folder / default.removeprefix(FILE))
    suite = Suite(folder, _as_template(prompts[0]), mapping(default, "defaultTest"), config)
    for test, place in _tests(config["tests"], folder):
        for case in suite.cases(test, place):
            case.ignored += ignored
            yield case


def _prompts(entry: Any, folder: Path) -> list[Any]:
    if isinstance(entry, dict):
        entry = entry.get("raw") or entry.get("id")
    name = cell_text(entry).removeprefix(FILE)
    if CODE.search(name) and not re.search(r"\s", name):
        return [FILE + name]
    if name == cell_text(entry) and not _PROMPT_FILE.fullmatch(name):
        return [entry] if name else []
    found: list[Any] = []
    for file in _matching(name, folder):
        content = from_file(f"{FILE}{file}", folder)
        is_text = file.suffix == ".txt"
        found += re.split(r"(?m)^---[ \t]*$", content) if is_text else [content]
    return [prompt for prompt in found if cell_text(prompt)]


def _as_template(prompt: Any) -> Any:
    if isinstance(prompt, str) and prompt.startswith(FILE):
        raise ValueError(
            f"its prompt is code ({prompt.removeprefix(FILE)}), which is not run here. Put a text "
            "template first under `prompts`"
        )
    return structured(prompt) if is_chat(structured(prompt)) else prompt


def _matching(pattern: str, folder: Path) -> list[Path]:
    if (folder / pattern).is_file():
        return [folder / pattern]
    files = [] if Path(pattern).is_absolute() else sorted(folder.glob(pattern))
    if not files:
        raise ValueError(f"it names {pattern}, which is not in {folder}. Put it there")
    return files


def _tests(entries: Any, folder: Path) -> Iterator[tuple[dict[str, Any], str]]:
    for position, entry in enumerate(listed(entries), 1):
        if isinstance(entry, dict) and "path" not in entry:
            if isinstance(entry.get("vars"), str):
                entry = entry | {"vars": _load(folder / entry["vars"].removeprefix(FILE))}
            yield entry, f"test {position}"
            continue
        name = cell_text(entry["path"] if isinstance(entry, dict) else entry).removeprefix(FILE)
        if CODE.search(name) or "://" in name:
            raise ValueError(
                f"its tests come from {name}, which is not a data file. Save them as CSV"
            )
        for file in _matching(name, folder):
            for test, place in tests_in(read_table(file), file):
                yield test, f"{file.name} {place}"
