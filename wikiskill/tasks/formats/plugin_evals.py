"""The folders that `claude plugin eval` reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case, mapping, number, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.files import folders_with, read_markdown, read_yaml
from wikiskill.tasks.formats.patterns import from_javascript
from wikiskill.tasks.row_files import files_under, safe_name
from wikiskill.tasks.table import cell_text

_MARKS = ("prompt.md", "case.yaml")
_LIMITS = ("max_turns", "timeout_seconds", "allowed_tools", "model", "runs", "env")


def fits(path: Path) -> bool:
    return any(folders_with(path, _MARKS))


def cases(path: Path) -> Iterator[Case]:
    for folder in folders_with(path, _MARKS):
        name = folder.relative_to(path).as_posix() if folder != path else folder.name
        case = Case(name, id=name)
        whole = read_yaml(folder / "case.yaml") if (folder / "case.yaml").is_file() else {}
        whole = mapping(whole, f"{name}/case.yaml")
        fields = whole | mapping(whole.get("execution"), f"`execution` in {name}")
        if (folder / "prompt.md").is_file():
            header, body = read_markdown(folder / "prompt.md")
            fields |= header | {"prompt": body or fields.get("prompt")}
        case.chat = Chat.of(
            [
                {"role": "system", "content": fields.get("append_system_prompt")},
                {"role": "user", "content": fields.get("prompt")},
            ]
        )
        case.ignored += [f"a case's own `{limit}`" for limit in _LIMITS if fields.get(limit)]
        _read_context(mapping(whole.get("context"), f"`context` in {name}"), folder, case)
        if (folder / "mocks").is_dir() or (path / "mocks").is_dir():
            case.ignored.append("a mock of an MCP server")
        graders = [mapping(item, f"a grader of {name}") for item in whole.get("graders") or ()]
        for file in sorted(folder.glob("graders/*.md")):
            header, body = read_markdown(file)
            graders.append({"criteria": body} | header)
        case.checks = [check for grader in graders if (check := _check(grader, case))]
        yield case


def _read_context(context: dict[str, Any], folder: Path, case: Case) -> None:
    case.obstacles += [
        f"a `{key}`" for key in ("scaffold_script", "history_file") if key in context
    ]
    for name in texts(context.get("add_dirs")):
        found = files_under(folder, name)
        if not found or any(file.parent in (folder, folder / "graders") for file in found.values()):
            case.obstacles.append(f"`add_dirs: {name}`, which is missing or holds the graders")
        case.files |= {file.relative_to(folder).as_posix(): file for file in found.values()}


def _check(grader: dict[str, Any], case: Case) -> Check | None:
    kind, where = cell_text(grader.get("type")), f"a grader of {case.place}"

    def needed(name: str) -> Any:
        if not grader.get(name):
            raise ValueError(f"{where} has no `{name}`. Add it")
        return grader[name]

    def count(value: Any) -> int | None:
        found = number(value, f"a count in {where}")
        return None if found is None else int(found)

    fields: dict[str, Any]
    match cell_text(needed("type")):
        case "regex":
            pattern = from_javascript(str(needed("pattern")), str(grader.get("flags", "")), where)
            mode = cell_text(grader.get("match")) or "contains"
            fields = {"kind": "regex", "values": [pattern], "negated": mode == "not_contains"}
            if mode not in ("contains", "not_contains"):
                fields["at_least"] = fields["at_most"] = count(mode.removeprefix("count:")) or 0
        case "llm":
            fields = {"kind": "judge", "values": [cell_text(needed("criteria"))]}
        case "file_exists":
            is_absent = cell_text(grader.get("exists")).lower() == "false"
            path = safe_name(cell_text(needed("path")), where)
            fields = {"kind": "file-exists", "values": [path], "negated": is_absent}
        case "tool_used":
            needed("tool")
            fields = {"kind": "tool-used", "values": _call(grader, where)}
            fields |= {
                "at_least": count(grader.get("min") or 1),
                "at_most": count(grader.get("max")),
            }
        case "tool_order":
            calls = _call(needed("before"), where) + _call(needed("after"), where)
            fields = {"kind": "tool-order", "values": calls}
        case _:
            case.ignored.append(f"a `{kind}` grader")
            return None
    target = grader.get("target") or grader.get("focus") or "last_message"
    if isinstance(target, dict) and target.get("path"):
        fields["file"] = safe_name(cell_text(target["path"]), where)
    elif target == "trace":
        fields["whole_trace"] = True
    elif target != "last_message":
        case.ignored.append(f"a grader that looks at `{cell_text(target)}`")
        return None
    weight = number(grader.get("weight"), f"the weight of {where}")
    return Check(**fields, weight=1 if weight is None else weight)


def _call(value: Any, where: str) -> list[str]:
    """A tool's name, and a pattern for its input."""
    if not isinstance(value, dict):
        return [cell_text(value), ""]
    pattern = from_javascript(str(value.get("input_match", "")), "", where)
    return [cell_text(value.get("tool")), pattern]
