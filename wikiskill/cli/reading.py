"""Commands that read a workspace and change nothing in its history."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wikiskill.cli.output import AsJson, WorkspacePath, show
from wikiskill.core.errors import InputError

if TYPE_CHECKING:
    from wikiskill.workspace.layout import Workspace


def _open(place: Path | None) -> "Workspace":
    from wikiskill.workspace.layout import Workspace

    return Workspace.open(place)


def status(place: WorkspacePath = None, as_json: AsJson = False) -> None:
    """Show the skills, scores, verdict and spend, and any broken links."""
    from wikiskill.report import status as views

    found = views.status(_open(place))
    show(as_json, found, found.lines())


def log(place: WorkspacePath = None, as_json: AsJson = False) -> None:
    """Tell the story so far: patterns, proposals, scores and verdicts."""
    from wikiskill.report.status import commits

    workspace = _open(place)
    story = commits(workspace)
    lines = [
        line
        for entry in story
        for line in [
            f"{entry['commit']} {entry['subject']}",
            *(f"        {text}" for text in entry["body"].splitlines() if text),
        ]
    ]
    show(as_json, {"commits": story, "iterations": workspace.iterations()}, lines)


def diff(
    iteration: Annotated[int | None, typer.Argument(metavar="[ITERATION]")] = None,
    place: WorkspacePath = None,
    as_json: AsJson = False,
) -> None:
    """Show one iteration's proposal, or all that changed since the start."""
    from wikiskill.report.status import changes

    workspace = _open(place)
    found = next((i for i in workspace.iterations() if i.number == iteration), None)
    if iteration is not None and found is None:
        raise InputError(f"There is no iteration {iteration}. `wikiskill log` lists them.")
    text = changes(workspace, found)
    show(as_json, {"diff": text}, [text or "No change."])


def why(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    place: WorkspacePath = None,
    as_json: AsJson = False,
) -> None:
    """Explain a rule: its failures, pattern, verdict and rejected alternatives."""
    from wikiskill.report.why import Explainer

    found = Explainer(_open(place)).find(text)
    show(as_json, found, found.lines())


def show_task(
    task: Annotated[str, typer.Argument(metavar="TASK_ID")],
    place: WorkspacePath = None,
    as_json: AsJson = False,
) -> None:
    """Show one task's answers, scores and traces, before and after."""
    from wikiskill.report import answers

    found = answers.show(_open(place), task)
    show(as_json, found, found.lines())


def report(
    place: WorkspacePath = None,
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: report.html in the workspace.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the whole run as one HTML file, or to FILE.md as a pull request's text."""
    from wikiskill.report.evidence import evidence
    from wikiskill.report.page import render

    workspace = _open(place)
    target = to or workspace.root / "report.html"
    if target.is_symlink() and target.parent.resolve().is_relative_to(workspace.root):
        raise InputError(f"{target} is a link, which could lead a write elsewhere. Remove it.")
    target.parent.mkdir(parents=True, exist_ok=True)
    text = evidence(workspace) if target.suffix.lower() == ".md" else render(workspace)
    target.write_text(text, encoding="utf-8")
    show(as_json, {"path": target}, [f"Wrote {target}"])


COMMANDS: dict[str, Callable[..., None]] = {
    "status": status,
    "log": log,
    "diff": diff,
    "why": why,
    "show": show_task,
    "report": report,
}
