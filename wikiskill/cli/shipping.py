"""Commands that decide which skills reach production."""

from collections.abc import Callable
from typing import Annotated

import typer

from wikiskill.cli.output import AsJson, WorkspacePath, show, warn


def export(
    to: Annotated[
        str,
        typer.Option(
            metavar="TARGET",
            help="A folder, claude, codex, gemini, cursor, copilot, opencode or zip.",
        ),
    ],
    place: WorkspacePath = None,
    user: Annotated[
        bool, typer.Option("--user", help="For all your projects, not only this one.")
    ] = False,
    protect_edits: Annotated[
        bool, typer.Option("--protect-edits", help="Stop if the installed skill was edited.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Install the skills for a production agent."""
    from wikiskill.exporting import installing

    done = installing.export(to, place, user=user, protect_edits=protect_edits)
    lines = [done.diff] if done.diff else []
    lines += [f"Backed up the old version to {path}" for path in done.backups]
    lines += [f"Exported {path}" for path in done.paths]
    show(as_json, done, [*lines, *done.summary])
    for warning in done.warnings:
        warn(f"Warning: {warning.removeprefix('Warning: ')}")


def rollback(
    iteration: Annotated[int | None, typer.Argument(metavar="[ITERATION]")] = None,
    place: WorkspacePath = None,
    because: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the proposer.")] = "",
    as_json: AsJson = False,
) -> None:
    """Return the skills to an accepted iteration; 0 is the start. The wiki stays."""
    from wikiskill.api import upkeep

    message = upkeep.rollback(place, iteration, because)
    show(as_json, {"result": message}, [message, "Exported copies change only with `export`."])


def attach(place: WorkspacePath = None, as_json: AsJson = False) -> None:
    """Make the workspace, with its history, a plain folder of the repository around it."""
    from wikiskill.workspace import attaching
    from wikiskill.workspace.layout import Workspace

    message = attaching.attach(Workspace.open(place))
    show(as_json, {"result": message}, [message])


COMMANDS: dict[str, Callable[..., None]] = {
    "attach": attach,
    "export": export,
    "rollback": rollback,
}
