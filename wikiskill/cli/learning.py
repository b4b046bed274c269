"""Commands that make a workspace and run models in it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from wikiskill.cli.output import AsJson, Scales, WorkspacePath, command, show, warn
from wikiskill.cli.settings import with_settings
from wikiskill.core.errors import BudgetError, RunError

Ray = Annotated[str | None, typer.Option(metavar="ADDRESS|local", help="Run rollouts on Ray.")]


@with_settings()
def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    place: WorkspacePath = None,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Make a workspace and audit the tasks, with no model call."""
    from wikiskill.api import learning as api

    notes = api.init(folder or place, **settings)
    show(as_json, {"notes": notes}, [*notes, f"Next: {command('evolve', folder or place)}"])


@with_settings()
def evolve(
    place: WorkspacePath = None,
    more: Annotated[int | None, typer.Option(min=0, metavar="N", help="Add N iterations.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate, and change nothing.")
    ] = False,
    ray: Ray = None,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Learn a skill. Makes the workspace if it is missing, and resumes if interrupted."""
    if dry_run:
        from wikiskill.api.estimate import estimate

        forecast = estimate(place, more, settings)
        show(as_json, forecast, forecast.lines())
        return
    from wikiskill.api import learning as api
    from wikiskill.evaluation.summary import describe

    result = api.evolve(place, more=more, ray=ray, **settings)
    scores, accepted = result.validation, sum(i.verdict == "accepted" for i in result.iterations)
    lines = [
        "",
        f"Accepted {accepted} of {len(result.iterations)} proposals. Spent {result.usage.text}.",
    ]
    if scores.baseline is not None and scores.best is not None:
        perfect = ", which leaves nothing to learn" if result.stopped == "perfect" else ""
        lines.append(f"Validation score {scores.baseline:.2f} → {scores.best:.2f}{perfect}.")
    lines += describe(result.test) if result.test else []
    if result.skills:
        lines.append(f"The skills add about {result.skill_tokens:,} tokens to each call.")
    for task, reason in result.suspect_answers.items():
        lines.append(f"Check the answer of task {task}, which looks wrong. {reason}")
    lines += [
        f"An edit removed or changed a line of yours. {line}" for line in result.removed_lines
    ]
    if result.stopped == "strategy" and result.iterations:
        lines.append("It stopped early, as it had nothing left to try.")
    if result.stopped == "budget":
        lines += [f"Stopped. {result.detail}", "Next: raise the cap and repeat the command."]
    elif result.stopped == "review":
        lines += ["A candidate won, and waits for you.", f"Next: {command('review', place)}"]
    elif result.stopped == "invalid":
        lines.append(f"Next: try another --optimizer, with {command('evolve --more 2', place)}")
    elif result.test and result.test.gain > 0:
        lines.append(f"Next: {command('export --to claude', place)}, or {command('report', place)}")
    else:
        lines.append(f"Next: {command('log', place)}, or {command('evolve --more 4', place)}")
    if result.stopped == "invalid":
        show(as_json, result.model_dump() | {"error": result.detail}, lines)
        warn(f"Error: {result.detail}")
        raise typer.Exit(RunError.exit_code)
    show(as_json, result, lines)
    if result.stopped == "budget":
        raise typer.Exit(BudgetError.exit_code)


@with_settings(
    "model", "base_url", "agent", "agent_args", "concurrency", "repeats", "max_calls", "max_cost"
)
def evaluate(
    place: WorkspacePath = None,
    split: Annotated[str, typer.Option(metavar="NAME", help="train, validation or test.")] = "test",
    no_skills: Annotated[bool, typer.Option("--no-skills", help="Score the bare agent.")] = False,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="SCORE", help="Exit 1 below this.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier result.")] = False,
    ray: Ray = None,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Score the skills on a split. Flags given here are not saved."""
    from wikiskill.api import scoring as api

    name: Any = "validation" if split == "val" else split
    try:
        result = api.evaluate(
            place, split=name, skills=not no_skills, fresh=fresh, ray=ray, **settings
        )
    except RunError as error:
        vars(error)["fields"] = {"split": name, "n": None, "score": None, "errors": 1}
        raise
    failures = [f"Task {task} failed: {why}" for task, why in list(result.failures.items())[:10]]
    show(as_json, result, [f"{result.split}: {result.score:.3f} on {result.n} tasks", *failures])
    if min_score is not None and result.score < min_score:
        warn(f"The score {result.score:.3f} is below --min-score {min_score:g}.")
        raise typer.Exit(1)


def compact(
    place: WorkspacePath = None,
    skills: Annotated[
        bool, typer.Option("--skills", help="Measure each rule, and offer a shorter skill.")
    ] = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="With --skills: adopt the shorter skill.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Shrink the wiki, or with --skills prune the rules that do not help."""
    from wikiskill.api import upkeep

    if not skills:
        message = upkeep.compact(place)
        show(as_json, {"result": message}, [message])
        return
    pruning = upkeep.prune(place, apply)
    lines = pruning.lines()
    if pruning.removed and not apply:
        lines.append(f"To adopt it: {command('compact --skills --apply', place)}")
    show(as_json, pruning, lines)


def import_(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Transcript files, or folders of them.")
    ],
    place: WorkspacePath = None,
    scale: Scales = None,
    as_json: AsJson = False,
) -> None:
    """Turn past transcripts into traces for the curator, with secrets redacted."""
    from wikiskill.api.importing import import_logs
    from wikiskill.workspace.layout import Workspace

    found = import_logs(place, paths, scale or ())
    for problem in found.skipped:
        warn(f"Skipped {problem}")
    lines = [*found.notes, f"New traces: {len(found.traces)}."]
    if found.rated:
        lines.append(f"New ratings of known traces: {len(found.rated)}.")
    if Workspace.open(place).splits():
        lines.append(f"Next: {command('evolve --more 2', place)}")
    else:
        lines.append("Next: wikiskill draft --from-transcripts PATH --to tasks.csv")
    show(as_json, found, lines)


COMMANDS: dict[str, Callable[..., None]] = {
    "init": init,
    "evolve": evolve,
    "eval": evaluate,
    "import": import_,
    "compact": compact,
}
