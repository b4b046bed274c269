"""The command line. Commands import what they need when they run, so that help is instant."""

import io
import os
import signal
import sys

import typer

from wikiskill.cli import drafting, learning, output, reading, researching, shipping, steering
from wikiskill.cli.settings import SettingsCommand

app = typer.Typer(
    help="Learn a SKILL.md from your agent's own mistakes, and prove that it helps.",
    epilog="To see it work: wikiskill evolve --benchmark demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _group in (learning, drafting, steering, reading, shipping, researching):
    for _name, _command in _group.COMMANDS.items():
        app.command(_name, cls=SettingsCommand)(output.guarded(_command))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # These signals end a run the same way, which takes the agents' processes with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
    try:
        app(prog_name="wikiskill")
    except SystemExit as ending:
        if ending.code == 130:  # A model call on another thread would hold up the exit.
            sys.stdout.flush()
            os._exit(130)
        raise
