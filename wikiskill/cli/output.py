"""What every command shares: its two common options, its output and its exit code."""

import contextlib
import functools
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from wikiskill.core.errors import WikiskillError
from wikiskill.util.text import printable

WorkspacePath = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        "-w",
        metavar="DIR",
        help="Default: this folder if it is one, else ./workspace.",
    ),
]
Scales = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=LOW:HIGH", help="The range of a rating in the logs. Repeatable."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


_result_stream: ContextVar[TextIO] = ContextVar("result_stream")


def show(as_json: bool, value: Any, lines: Iterable[str]) -> None:
    text = json.dumps(value, default=_plain) if as_json else printable("\n".join(lines))
    print(text, file=_result_stream.get(), flush=True)


def _plain(value: Any) -> Any:
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def command(text: str, place: Path | None) -> str:
    """A command to suggest, aimed at the same workspace."""
    if place:
        return f"wikiskill {text} -w {shlex.quote(str(place))}"
    return f"wikiskill {text}"


def guarded(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        _result_stream.set(sys.stdout)
        try:
            # A user's agent may print, and standard output is for our result alone.
            with contextlib.redirect_stdout(sys.stderr):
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
