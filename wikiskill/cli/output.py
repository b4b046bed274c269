"""What every command shares: its two common options, its output and its exit code."""

import functools
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from wikiskill.errors import WikiskillError

Place = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        "-w",
        metavar="DIR",
        help="Default: this folder if it is one, else ./workspace.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(as_json: bool, value: Any, lines: Iterable[str]) -> None:
    if as_json:
        print(
            json.dumps(
                value, default=lambda v: v.model_dump() if hasattr(v, "model_dump") else str(v)
            )
        )
    else:
        print(_printable("\n".join(lines)))


def warn(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def command(text: str, place: Path | None) -> str:
    """A command to suggest, aimed at the same workspace."""
    return f"wikiskill {text}" + (f" -w {shlex.quote(str(place))}" if place else "")


def _printable(text: str) -> str:
    """Text from tasks and models must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def guarded(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        try:
            function(**arguments)
        except KeyboardInterrupt:
            warn("Interrupted. The same command resumes.")
            raise typer.Exit(130) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (WikiskillError, OSError) as error:
            warn(f"Error: {error}")
            if arguments.get("as_json"):
                show(True, {"error": str(error), **getattr(error, "fields", {})}, ())
            raise typer.Exit(getattr(error, "exit_code", 1)) from None

    return run
