"""A skill as a value: read leniently, written so that the Agent Skills spec accepts it."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.skills.files import executables, list_folder, read_file
from wikiskill.skills.files import write_files as write_files
from wikiskill.util import yamlish
from wikiskill.util.encoding import decode
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line, slug

SKILL_FILE = "SKILL.md"
PURPOSE_FILE = "PURPOSE.md"
SCHEMA_FILE = "assets/state.schema.json"
MAX_SKILL_BYTES = 20_000_000

_FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)


@dataclass(frozen=True)
class Skill:
    """One Agent Skill: the frontmatter and body of its SKILL.md, and its other files."""

    name: str
    description: str
    body: str
    frontmatter: Mapping[str, Any] = field(default_factory=dict)
    """Every key besides name and description, known to the spec or not."""
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, name: str, files: Mapping[str, bytes] | None = None) -> "Skill":
        """The name given wins over the frontmatter's, since it has to match the folder."""
        header, body = split_frontmatter(re.sub(r"\r\n?", "\n", text))
        header.pop("name", None)
        description = " ".join(str(header.pop("description", "")).split()) or _summary(body)
        name = slug(name, "skill")
        return cls(name, description or name, body.strip(), header, files or {})

    @cached_property
    def text(self) -> str:
        header = {"name": self.name, "description": self.description, **self.frontmatter}
        return f"---\n{yamlish.dump(header)}---\n\n{self.body}\n"

    @property
    def contents(self) -> dict[str, bytes]:
        return {SKILL_FILE: self.text.encode(errors="replace"), **self.files}


class Skills:
    """The skills that an agent has at one time, in order of name."""

    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        self._by_name = dict(sorted({skill.name: skill for skill in skills}.items()))

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def get(self, name: str) -> Skill | None:
        return self._by_name.get(name)

    def with_skill(self, skill: Skill) -> "Skills":
        return Skills([*self, skill])

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @cached_property
    def contents(self) -> dict[str, bytes]:
        return {f"{s.name}/{path}": data for s in self for path, data in s.contents.items()}

    @cached_property
    def version(self) -> str:
        contents = {path: data.hex() for path, data in self.contents.items()}
        if programs := executables(self.contents):
            return digest(contents, programs)[:12]
        return digest(contents)[:12]

    @cached_property
    def prompt(self) -> str:
        """What a system prompt gets, in training and in production alike."""
        return "\n\n".join(skill.body for skill in self)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_files(folder, self.contents)


def split_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    match = _FRONTMATTER.match(text)
    if not match:
        return {}, text
    try:
        header: Any = next(iter(yamlish.load_all(match[1], as_text=True)), {})
    except ValueError:
        header = _line_by_line(match[1])
    return (header, text[match.end() :]) if isinstance(header, dict) else ({}, text)


def _line_by_line(header: str) -> dict[str, Any]:
    """Broken YAML, usually an unquoted colon: read each key alone, as text if need be."""
    values = {}
    for entry in re.split(r"\n(?=[\w-]+:)", header):
        key, _, value = entry.partition(":")
        try:
            values.update(yamlish.load_all(entry, as_text=True)[0])
        except (ValueError, IndexError, TypeError):
            if value:
                values[key.strip()] = " ".join(value.split())
    return values


def _summary(body: str) -> str:
    lines = [line for line in body.splitlines() if re.search(r"\w", line)]
    prose = [line for line in lines if not line.startswith("#")]
    return one_line(next(iter(prose or lines), "").strip("#*> "))


def read_skills(path: Path, keep_folder_names: bool = False) -> Skills:
    """From a SKILL.md, a skill's folder, or a folder of such folders."""
    skills: dict[str, Skill] = {}
    for file in _found_at(path):
        skill = _read_skill(file, keep_folder_names)
        if skills.setdefault(skill.name, skill) is not skill:
            raise InputError(f"Two skills in {path} are named '{skill.name}'. Rename one.")
    return Skills(skills.values())


def named_skills(path: Path) -> Skills:
    """For a path that a user gave, where finding none is a mistake."""
    skills = read_skills(path)
    if not len(skills):
        raise InputError(f"There is no SKILL.md in {path} or one level below. Check the path.")
    return skills


def skill_folders(path: Path) -> list[Path]:
    """The folders whose files `read_skills` bundles."""
    return [file.parent for file in _found_at(path) if file.name.lower() == SKILL_FILE.lower()]


def _found_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if files := _skill_files(path):
        return files
    return [file for folder in sorted(path.glob("*/")) for file in _skill_files(folder)]


def _skill_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("*") if file.name.lower() == SKILL_FILE.lower()][:1]


def _read_skill(file: Path, keep_folder_name: bool) -> Skill:
    in_own_folder = file.name.lower() == SKILL_FILE.lower()
    folder = file.parent.resolve()
    extras = _bundled_files(folder, file.name) if in_own_folder else {}
    if sum(path.stat().st_size for path in [file, *extras.values()]) > MAX_SKILL_BYTES:
        raise InputError(f"The skill in {folder} is over 20 MB. Move its large files elsewhere.")
    text = decode(file.read_bytes())
    own_name = "" if keep_folder_name else str(split_frontmatter(text)[0].get("name", ""))
    chosen = slug(own_name, folder.name if in_own_folder else file.stem)
    return Skill.parse(text, chosen, {name: read_file(path) for name, path in extras.items()})


def _bundled_files(folder: Path, skill_file: str) -> dict[str, Path]:
    files = list_folder(folder).files
    return {name: path for name, path in files.items() if name not in (skill_file, PURPOSE_FILE)}


def diff(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> str:
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        old = before.get(path, b"")
        new = after.get(path, b"")
        if old == new:
            continue
        if b"\0" in old + new:
            lines.append(f"Binary file {path} differs")
        else:
            old_lines = old.decode(errors="replace").splitlines()
            new_lines = new.decode(errors="replace").splitlines()
            lines += difflib.unified_diff(
                old_lines, new_lines, f"a/{path}", f"b/{path}", lineterm=""
            )
    return "\n".join(lines)
