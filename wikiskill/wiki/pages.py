"""Read the wiki's pages, and build the files that change them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from wikiskill.core.record import Files
from wikiskill.util.text import one_line
from wikiskill.workspace.layout import Workspace
from wikiskill.workspace.view import TrainingView

INDEX, LOG, IMPACT = "wiki/index.md", "wiki/log.md", "wiki/skill-impact.md"
EMPTY_WIKI = {INDEX: "# Patterns\n", LOG: "# Log\n", IMPACT: "# Skill impact\n"}

_EVIDENCE = "\n## Traces\n"
_TRACE_LINK = re.compile(r"raw/traces/([\w-]+)\.json")
_FENCE_OR_LINK = re.compile(r"(?ms)^(`{3,}).*?^\1$|\]\((?![a-z]+:)([^)\s#]+\.(?:md|json))\)")


@dataclass(frozen=True)
class Pattern:
    """A wiki page on one recurring cause of success or failure, with the traces that show it."""

    name: str
    content: str
    traces: tuple[str, ...] = ()

    @classmethod
    def parse(cls, name: str, page: str) -> "Pattern":
        content, _, evidence = page.partition(_EVIDENCE)
        notes = [line for line in evidence.splitlines() if line and not _TRACE_LINK.search(line)]
        traces = tuple(dict.fromkeys(_TRACE_LINK.findall(evidence)))
        return cls(name, "\n".join([content, *notes]).strip(), traces)

    @property
    def path(self) -> str:
        return f"wiki/patterns/{self.name}.md"

    @property
    def page(self) -> str:
        links = "".join(f"- [{trace}](../../raw/traces/{trace}.json)\n" for trace in self.traces)
        return f"{self.content.strip()}\n{_EVIDENCE}\n{links}"

    @property
    def summary(self) -> str:
        prose = [line for line in self.content.splitlines() if line and not line.startswith("#")]
        return one_line(" ".join(prose), 200)

    def citing(self, traces: Iterable[str]) -> "Pattern":
        return Pattern(self.name, self.content, tuple(dict.fromkeys((*self.traces, *traces))))


class Wiki:
    """A workspace's wiki. Methods that change it return files for the loop to commit."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = TrainingView(workspace)
        self.read = self.workspace.read

    def patterns(self, folder: str = "patterns") -> dict[str, Pattern]:
        patterns = {}
        for path in self.workspace.glob(f"wiki/{folder}/*.md"):
            name = posixpath.basename(path).removesuffix(".md")
            patterns[name] = Pattern.parse(name, self.read(path))
        return patterns

    def pattern_path(self, name: str) -> str:
        archived = f"wiki/archive/{name}.md"
        active = f"wiki/patterns/{name}.md"
        return active if self.read(active) or not self.read(archived) else archived

    def pages(self) -> dict[str, str]:
        paths = self.workspace.glob("wiki/**/*.md") + self.workspace.glob("skills/*/PURPOSE.md")
        return {path: self.read(path) for path in paths}

    def logging(self, heading: str, text: str) -> Files:
        body = re.sub(r"(?m)^#{1,2} ", "### ", text.strip())  # Entries are split at "## ".
        return {LOG: f"{self.read(LOG).rstrip()}\n\n## {heading}\n\n{body}\n"}

    def writing(self, changed: Iterable[Pattern], index: str = "") -> Files:
        """These pages, and an index in which every pattern has a line."""
        changed = list(changed)
        patterns = self.patterns() | {pattern.name: pattern for pattern in changed}
        kept = index_lines(self.read(INDEX))
        for pattern in changed:
            kept.pop(pattern.name, None)
        return {p.path: p.page for p in changed} | {INDEX: complete_index(index, patterns, kept)}


def index_lines(index: str) -> dict[str, str]:
    return {m[1]: m[0] for m in re.finditer(r"(?m)^.*\(patterns/([\w-]+)\.md\).*$", index)}


def complete_index(index: str, patterns: Mapping[str, Pattern], kept: Mapping[str, str]) -> str:
    """Models write links in many ways, so each line's link is rebuilt around their words."""
    written = {}
    for line in index.splitlines():
        lead = re.match(
            r"[\s*+|`\d.-]*?\[*(?:[^\]\n]*\]\()?(?:[\w./]*/)?([a-z0-9][\w-]*)(?:\.md)?[\])`*|]*",
            line,
            re.I,
        )
        name = lead[1].lower().replace("_", "-") if lead else ""
        if lead and name in patterns and (words := line[lead.end() :].strip(" :|-\u2013\u2014")):
            written[name] = _line(name, words)
    lines = [
        written.get(n) or kept.get(n) or _line(n, patterns[n].summary) for n in sorted(patterns)
    ]
    return "\n".join([EMPTY_WIKI[INDEX], *lines]) + "\n"


def _line(name: str, words: str) -> str:
    return f"- [{name}](patterns/{name}.md): {one_line(words, 400)}"


def link(source: str, target: str, label: str = "") -> str:
    relative = posixpath.relpath(target, posixpath.dirname(source) or ".")
    return f"[{label or posixpath.splitext(posixpath.basename(target))[0]}]({relative})"


def links_in(path: str, text: str) -> list[str]:
    """The workspace paths that a page links to, outside its code blocks."""
    return [resolve(path, match[2]) for match in _FENCE_OR_LINK.finditer(text) if match[2]]


def relinked(text: str, old_path: str, new_path: str, moved: Callable[[str], str]) -> str:
    """The same links, after the page or its targets have moved."""

    def rewrite(match: re.Match[str]) -> str:
        if not match[2]:
            return match[0]
        target = moved(resolve(old_path, match[2]))
        return f"]({posixpath.relpath(target, posixpath.dirname(new_path))})"

    return _FENCE_OR_LINK.sub(rewrite, text)


def resolve(page: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), target))
