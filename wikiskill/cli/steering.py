"""Commands with which a person steers learning."""

from collections.abc import Callable
from typing import Annotated

import typer

from wikiskill.cli.output import AsJson, WorkspacePath, command, show
from wikiskill.core.errors import InputError


def note(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    place: WorkspacePath = None,
    as_json: AsJson = False,
) -> None:
    """Give the curator and the proposer guidance for every later iteration."""
    from wikiskill.api import steering

    message = steering.note(place, text)
    show(as_json, {"result": message}, [message])


def review(
    place: WorkspacePath = None,
    accept: Annotated[bool, typer.Option("--accept", help="Adopt the candidate.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Veto it.")] = False,
    because: Annotated[
        str, typer.Option(metavar="TEXT", help="With --reject: why, for the proposer.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the candidate that waits under --review, or decide on it."""
    from wikiskill.api import steering
    from wikiskill.report.review import review as review_of
    from wikiskill.workspace.layout import Workspace

    if (accept and reject) or reject != bool(because.strip()):
        raise InputError("Give either --accept, or --reject with --because TEXT.")
    if accept or reject:
        message = steering.decide(place, because if reject else None)
        show(as_json, {"result": message}, [message, f"Next: {command('evolve', place)}"])
    elif found := review_of(Workspace.open(place)):
        choices = (
            command("review --accept", place),
            command("review --reject --because TEXT", place),
        )
        show(as_json, found, [*found.lines(), f"Next: {', or '.join(choices)}"])
    else:
        show(as_json, {"iteration": None}, ["No candidate waits for a review."])


COMMANDS: dict[str, Callable[..., None]] = {"note": note, "review": review}
