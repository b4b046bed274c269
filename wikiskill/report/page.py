"""`wikiskill report`: one HTML file that needs no network, in which all text stays text."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from wikiskill.core.trace import Trace
from wikiskill.evaluation.claims import current_proof, why_untested
from wikiskill.evaluation.summary import describe
from wikiskill.report import drawing
from wikiskill.report.answers import Answers, held_out
from wikiskill.report.status import changes
from wikiskill.report.why import Explainer
from wikiskill.skills.rules import brief, pieces
from wikiskill.util.hashing import digest
from wikiskill.util.text import clip, one_line
from wikiskill.wiki.graph import Node, rule_node
from wikiskill.wiki.pages import Wiki, resolve
from wikiskill.workspace import portable
from wikiskill.workspace.layout import STOPPED, Workspace

MOST_TRACES, MOST_TASKS, SHOWN_CHARS = 400, 5000, 4000

_TEMPLATES = Path(__file__).parent / "templates"


@dataclass
class Room:
    """The characters that the page may still spend on the whole of long texts."""

    left: int = 20_000_000

    def take(self, text: str) -> bool:
        self.left -= len(text)
        return self.left >= 0


def render(workspace: Workspace) -> str:
    wiki, history, proof = (
        Wiki(workspace),
        workspace.iterations(),
        current_proof(workspace, workspace.skills()),
    )
    explainer = Explainer(workspace)
    pages = {path: text for path, text in wiki.pages().items() if path.startswith("wiki/")}
    traces = _traces(workspace, [name for kind, name in explainer.graph if kind == "trace"])
    anchors = {path: f"#{anchor(path)}" for path in [*pages, *(trace.path for trace in traces)]}
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")

    def target(node: Node) -> str:
        kind, name = node
        if kind in ("proposal", "verdict"):
            return f"#iteration-{name}"
        if kind == "trace":
            return anchors.get(f"raw/traces/{name}.json", "#wiki")
        if kind == "pattern":
            return anchors.get(wiki.pattern_path(name), "#wiki")
        return f"#{anchor(name)}"

    jinja = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(anchor=anchor, one_line=one_line, clip=clip, steps=_steps)
    return jinja.get_template("report.html").render(
        name=workspace.root.name,
        settings=workspace.settings(),
        agent=portable.relative(workspace.settings().agent or "", workspace.root),
        proof=proof,
        caveats=describe(proof)[2:] if proof else [],
        untested="" if proof else why_untested(workspace, workspace.skills()),
        usage=workspace.usage(),
        history=history,
        chart=drawing.chart(history) if history else None,
        diffs={i.number: clip(changes(workspace, i), 20_000).splitlines() for i in history},
        skills=[
            (
                skill,
                [
                    (text, is_rule and explainer.explain(rule_node(skill.name, text)))
                    for text, is_rule in pieces(skill)
                ],
            )
            for skill in workspace.skills()
        ],
        tasks=_tasks(workspace),
        failures_of=cache(explainer.failures_by_iteration),
        origins={
            name: f"iteration {curation.iteration}"
            for curation in reversed(workspace.curations())
            for name in curation.traces
        },
        date=workspace.git.run("log", "-1", "--no-show-signature", "--format=%cs", "--", "."),
        stopped=workspace.read(STOPPED),
        waiting=workspace.waiting(),
        removed_lines=workspace.removed_lines(),
        shown_chars=SHOWN_CHARS,
        room=Room(),
        pages={path: _markdown(path, text, anchors) for path, text in pages.items()},
        traces=traces,
        graph=explainer.graph,
        placed=drawing.layered(explainer.graph),
        target=target,
        rule_text=brief,
        inputs={trace.id: trace.input for trace in traces},
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def anchor(name: str) -> str:
    return f"at-{digest(name)[:10]}"


def _tasks(workspace: Workspace) -> list[Answers]:
    tasks = held_out(workspace, "test") + held_out(workspace, "validation")
    scored = [task for task in tasks if task.before or task.after]
    return sorted(scored, key=lambda task: task.change)[:MOST_TASKS]


def _steps(trace: Trace) -> str:
    return "\n".join(f"[{step.kind}] {step.text}" for step in trace.steps)


def _traces(workspace: Workspace, cited: list[str]) -> list[Trace]:
    latest = [name for curation in workspace.curations()[-1:] for name in curation.traces]
    names = list(dict.fromkeys([*cited, *latest]))[:MOST_TRACES]
    return [trace for name in names if (trace := workspace.trace(name))]


def _markdown(path: str, text: str, anchors: Mapping[str, str]) -> Markup:
    """No HTML, no images, and no link that leaves the page."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # Pages quote code without marking it, and `__init__.py` or `a*b*c` must read as written.
    parser.disable(["image", "autolink", "emphasis", "escape", "entity"])
    tokens = parser.parse(text)
    for token in (part for block in tokens for part in [block, *(block.children or ())]):
        if token.type == "link_open":
            found: dict[str, Any] = {"href": anchors.get(resolve(path, str(token.attrs["href"])))}
            token.attrs = found if found["href"] else {}
        elif token.type.startswith("heading"):
            token.tag = "h4"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
