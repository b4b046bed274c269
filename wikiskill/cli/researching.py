"""Commands for long tasks and for experiments."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from wikiskill.cli.output import AsJson, show, warn
from wikiskill.cli.settings import with_settings
from wikiskill.core.errors import InputError

BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The model's server.")]


def _numbers(text: str, flag: str, least: int) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) >= least for part in parts):
        raise InputError(f"{flag} takes whole numbers from {least} up, joined by commas.")
    return [int(part) for part in parts]


def run(
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do.")],
    model: Annotated[str, typer.Option(metavar="SPEC", help="The model.")],
    tools: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="A list of functions.")
    ] = None,
    skill: Annotated[Path | None, typer.Option(metavar="PATH", help="A skill's folder.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each step here, and resume from it.")
    ] = None,
    state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from another run's state.json.")
    ] = None,
    base_url: BaseUrl = None,
    max_steps: Annotated[
        int, typer.Option(min=1, metavar="N", help="In total for a saved run.")
    ] = 100,
    adapt: Annotated[
        bool, typer.Option("--adapt", help="Write provisional rules after failures.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Do one long task on a compact state, with your own tools and no workspace."""
    from wikiskill.api import standalone
    from wikiskill.core import plugins
    from wikiskill.util.encoding import decode

    try:
        initial_state = json.loads(decode(state.read_bytes())) if state else None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"Cannot read the state {state}: {error}. Give a run's state.json."
        ) from None
    if tools and not plugins.is_reference(tools):
        raise InputError(
            "--tools takes FILE.py:NAME or module:NAME, where NAME is a list of functions."
        )
    loaded = plugins.load(tools) if tools else []
    episode = standalone.run(
        task,
        model=model,
        tools=[loaded] if callable(loaded) else loaded,
        skill=skill,
        save=save,
        state=initial_state,
        base_url=base_url,
        max_steps=max_steps,
        adapt=adapt,
    )
    for report in episode.unknown:
        warn(report.partition("\n")[0].removesuffix(" Before that you saw:"))
    summary = f"{episode.steps} steps, {episode.usage.text}."
    if episode.failure:
        summary += f" Stopped: {episode.failure}."
    warn(summary)
    show(as_json, episode, [episode.answer or ""])
    if episode.failure:
        raise typer.Exit(1)


def bench(
    model: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Without one, a scripted policy measures the footprint."),
    ] = None,
    base_url: BaseUrl = None,
    world: Annotated[
        str, typer.Option(metavar="NAME", help="warehouse or repository.")
    ] = "warehouse",
    runtimes: Annotated[
        str, typer.Option(metavar="A,B", help="Also: llmlingua.")
    ] = "state,history,summary,state+history,window,capped-summary",
    steps: Annotated[
        str | None, typer.Option(metavar="N,N", help="Default: 10,50,100,200, or 25 with a model.")
    ] = None,
    noise: Annotated[int, typer.Option(min=0, metavar="N", help="Irrelevant lines a step.")] = 0,
    drift: Annotated[
        int, typer.Option(min=0, metavar="N", help="Change the world every N steps.")
    ] = 0,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the events.")] = 42,
    plot: Annotated[
        Path, typer.Option(metavar="FILE", help="With a model: prompt size by step.")
    ] = Path("bench.svg"),
    as_json: AsJson = False,
) -> None:
    """Compare the state runtime with ways of keeping a history."""
    from wikiskill.research import bench as benchmarks
    from wikiskill.util.concurrency import block

    data = {"seed": seed, "noise": noise, "drift": drift}
    default_steps = "25" if model else "10,50,100,200"
    horizons = _numbers(steps or default_steps, "--steps", 1)
    if model is None:
        if world != "warehouse":
            raise InputError("The scripted policy knows only the warehouse. Add --model SPEC.")
        rows = [block(benchmarks.footprint(horizon, **data)) for horizon in horizons]
        show(as_json, {"simulated": True, "rows": rows}, benchmarks.footprint_table(rows))
        return
    played = block(
        benchmarks.contest(model, base_url, runtimes.split(","), world, horizons, data, warn)
    )
    plot.write_text(benchmarks.prompt_plot(played), encoding="utf-8")
    lines = [*benchmarks.contest_table(played), f"Plot: {plot}"]
    show(as_json, {"simulated": False, "rows": played, "plot": plot}, lines)


@with_settings(
    "optimizer",
    "base_url",
    "optimizer_base_url",
    "search_url",
    "agent",
    "limit",
    "shots",
    "gate",
    "exhaustive",
    "concurrency",
    "iterations",
    "max_rollouts",
    "max_calls",
    "max_cost",
)
def compare(
    benchmark: Annotated[list[str], typer.Option(metavar="NAME[=DATA]", help="Repeatable.")],
    model: Annotated[
        list[str],
        typer.Option(metavar="SPEC", help="Repeatable. Two or more add a transfer table."),
    ],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For benchmarks that name none.")
    ] = None,
    strategies: Annotated[
        str, typer.Option(metavar="A,B", help="Also: no-wiki, wiki-for-agent.")
    ] = "wikiskill,trace2skill,evoskill,skillopt,few-shot",
    seeds: Annotated[str, typer.Option(metavar="N,N", help="One run for each.")] = "0,1,2",
    out: Annotated[Path, typer.Option(metavar="DIR", help="Workspaces, tables and plots.")] = Path(
        "comparison"
    ),
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Run strategies on benchmarks, models and seeds. Caps apply to each run. Resumes."""
    from wikiskill.research import compare as comparison
    from wikiskill.system.terminal import for_stderr

    named: dict[str, Path | None] = {}
    for entry in benchmark:
        name, _, path = entry.partition("=")
        named[name] = Path(path) if path else data
    chosen = [name.strip() for name in strategies.split(",")]
    results = comparison.compare(
        out, named, model, chosen, _numbers(seeds, "--seeds", 0), settings, for_stderr()
    )
    show(as_json, results, [*comparison.markdown(results), "", f"Tables and plots: {out}"])


COMMANDS: dict[str, Callable[..., None]] = {"run": run, "bench": bench, "compare": compare}
