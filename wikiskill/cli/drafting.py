"""The command that writes a task file."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from wikiskill.cli.output import AsJson, Scales, show, warn
from wikiskill.cli.settings import with_settings
from wikiskill.core.errors import InputError

_REMEDIES = {
    "commit": "--check has to pass in a fresh checkout, after --setup, and to test that "
    "checkout's code rather than an installed copy.",
    "conversation": "Export your logs with their ratings, or use --from-skill.",
    "draft": "Try a larger --optimizer.",
}


@with_settings("optimizer", "base_url", "optimizer_base_url", "max_calls")
def draft(
    to: Annotated[Path, typer.Option(metavar="FILE", help="The task file to write or extend.")],
    from_git: Annotated[
        str | None, typer.Option(metavar="REPO", help="A repository's path or URL.")
    ] = None,
    from_transcripts: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Logs, as for import. Repeatable.")
    ] = None,
    from_skill: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A skill's folder. It needs --optimizer.")
    ] = None,
    check: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help="Runs the tests. {tests} stands for a commit's test files."
        ),
    ] = None,
    setup: Annotated[
        str, typer.Option(metavar="COMMAND", help="Prepares a checkout, before the agent starts.")
    ] = "",
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Default: 100 from git, 30 from a skill."),
    ] = None,
    scale: Scales = None,
    timeout: Annotated[
        float, typer.Option(min=1, metavar="SECONDS", help="For one run of the check.")
    ] = 600,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Write tasks from a repository's commits, from rated or corrected logs, or from a skill."""
    from wikiskill.api import drafting

    result = drafting.draft(
        to,
        from_git=from_git,
        from_transcripts=from_transcripts,
        from_skill=from_skill,
        check=check,
        setup=setup,
        limit=limit,
        scale=scale or (),
        timeout=timeout,
        **settings,
    )
    if not result.tasks:
        warn("\n".join(result.lines()))
        raise InputError(f"No {result.source} made a task. {_REMEDIES[result.source]}")
    following = (
        f"Next: read it, then run wikiskill evolve --tasks {shlex.quote(str(to))} --agent AGENT"
    )
    show(as_json, result, [*result.lines(), following])


COMMANDS: dict[str, Callable[..., None]] = {"draft": draft}
