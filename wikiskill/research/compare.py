"""`wikiskill compare`: strategies by benchmarks by models by seeds, each in its own workspace."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from wikiskill.api import learning as api
from wikiskill.core.errors import BudgetError, InputError
from wikiskill.core.progress import Progress
from wikiskill.core.record import Record
from wikiskill.core.results import Result, Usage
from wikiskill.evaluation.statistics import Paired
from wikiskill.research.tables import plot, table
from wikiskill.skills.skill import Skills
from wikiskill.strategies import STRATEGIES
from wikiskill.util.hashing import digest
from wikiskill.util.json_text import to_json
from wikiskill.util.text import slug
from wikiskill.workspace.layout import Workspace

ABLATIONS = {"no-wiki": {"wiki": "none"}, "wiki-for-agent": {"wiki": "both"}}


class Cell(Record):
    """The result of one run: one strategy on one benchmark, with one model and one seed."""

    benchmark: str
    model: str
    strategy: str
    seed: int
    score: float
    changes: dict[str, float]
    """For each test task, the final score less the score without a skill."""
    rollouts: int
    usage: Usage
    workspace: str


class Row(Record):
    """One strategy's runs over all seeds. `author` differs from `model` in a transfer."""

    benchmark: str
    model: str
    author: str
    strategy: str
    scores: list[float]
    gain: float
    interval: tuple[float, float]
    harm: bool
    rollouts: float
    calls: float
    tokens: float
    cost: float | None


def compare(
    out: Path,
    benchmarks: Mapping[str, Path | None],
    models: Sequence[str],
    strategies: Sequence[str],
    seeds: Sequence[int],
    settings: Mapping[str, Any],
    progress: Progress,
) -> dict[str, list[Row]]:
    for name in strategies:
        if name not in STRATEGIES and name not in ABLATIONS and ":" not in name:
            raise InputError(
                f"Unknown strategy '{name}'. Use {', '.join([*STRATEGIES, *ABLATIONS])}."
            )
    cells: list[Cell] = []
    transfers: dict[str, list[Cell]] = defaultdict(list)
    for seed, benchmark in itertools.product(seeds, benchmarks):
        for model in models:
            given = {
                **settings,
                "benchmark": benchmark,
                "data": benchmarks[benchmark],
                "model": model,
                "seed": seed,
            }
            for strategy in dict.fromkeys(["none", *strategies]):
                progress.note(f"== {benchmark}, {model}, {strategy}, seed {seed}")
                cells.append(_run(out, strategy, given, progress))
        runs_per_seed = len(models) * len({"none", *strategies})
        for cell in cells[-runs_per_seed:]:
            for other_model in models:
                if other_model != cell.model and cell.strategy != "none":
                    transferred = _transfer(out, cell, given | {"model": other_model}, progress)
                    transfers[cell.model].append(transferred)
    results = {
        "results": list(_rows(cells)),
        "transfer": [row for author, moved in transfers.items() for row in _rows(moved, author)],
    }
    _write(out, results, cells)
    return results


def _folder(out: Path, strategy: str, given: Mapping[str, Any]) -> Path:
    model = f"{slug(given['model'], limit=40)}-{digest(given['model'])[:4]}"
    return out / slug(given["benchmark"]) / model / f"{slug(strategy)}-{given['seed']}"


def _run(out: Path, strategy: str, given: Mapping[str, Any], progress: Progress) -> Cell:
    folder = _folder(out, strategy, given)
    api.init(folder, **{**ABLATIONS.get(strategy, {"strategy": strategy}), **given})
    _share_baseline(Workspace(_folder(out, "none", given)), Workspace(folder))
    result: Result = api.evolve(folder, progress=progress)
    if result.test is None:
        raise BudgetError(f"{folder}: {result.detail} Raise the cap and repeat the command.")
    workspace = Workspace(folder)
    return Cell(
        **{key: given[key] for key in ("benchmark", "model", "seed")},
        strategy=strategy,
        score=result.test.final,
        changes=_changes(workspace, result.test.setup),
        rollouts=result.rollouts,
        usage=result.usage,
        workspace=str(folder),
    )


def _share_baseline(control: Workspace, workspace: Workspace) -> None:
    """Every strategy starts from the same measured scores, so noise favours none of them."""
    cards = control.root.glob(f"results/*/*-{Skills().version}.json")
    with workspace.locked():
        files = {path.relative_to(control.root).as_posix(): path.read_bytes() for path in cards}
        workspace.commit(files, "Take the scores without a skill from the control")


def _changes(workspace: Workspace, setup: str) -> dict[str, float]:
    before = workspace.scorecard("test", setup, Skills().version)
    after = workspace.scorecard("test", setup, workspace.skills().version)
    assert before and after
    return {task: after.scores[task] - score for task, score in before.scores.items()}


def _transfer(out: Path, cell: Cell, given: Mapping[str, Any], progress: Progress) -> Cell:
    """One model's skills as another's starting skills, in a workspace that learns nothing."""
    author = Workspace(Path(cell.workspace))
    skills = author.skills()
    start = {"strategy": "none", "skill": author.root / "skills" if len(skills) else None}
    scored = _run(out, f"transfer-{skills.version}", {**given, **start}, progress)
    return scored.model_copy(update={"strategy": cell.strategy})


def _rows(cells: Sequence[Cell], author: str = "") -> Iterator[Row]:
    grouped = defaultdict(list)
    for cell in cells:
        grouped[cell.benchmark, cell.model, cell.strategy].append(cell)
    for (benchmark, model, strategy), runs in grouped.items():
        by_task = defaultdict(list)  # A task that several seeds drew is still one task.
        for run in runs:
            for task, change in run.changes.items():
                by_task[task].append(change)
        pairs = Paired.of(map(fmean, by_task.values()))
        costs = [run.usage.cost for run in runs]
        yield Row(
            benchmark=benchmark,
            model=model,
            author=author or model,
            strategy=strategy,
            scores=[run.score for run in runs],
            gain=pairs.gain,
            interval=pairs.interval(),
            harm=pairs.gain < 0,
            rollouts=fmean(run.rollouts for run in runs),
            calls=fmean(run.usage.calls for run in runs),
            tokens=fmean(run.usage.input_tokens + run.usage.output_tokens for run in runs),
            cost=None if None in costs else fmean(cost or 0 for cost in costs),
        )


def markdown(results: Mapping[str, Sequence[Row]]) -> list[str]:
    def scores(row: Row) -> list[str]:
        low, high = (f"{100 * end:+.0f}" for end in row.interval)
        seeds = ", ".join(f"{score:.2f}" for score in row.scores)
        return [
            row.strategy,
            f"{fmean(row.scores):.2f}",
            seeds,
            f"{100 * row.gain:+.0f} ({low} to {high})",
        ]

    def spend(row: Row) -> list[str]:
        cost = "unknown" if row.cost is None else f"${row.cost:.2f}"
        return [*(f"{amount:,.0f}" for amount in (row.rollouts, row.calls, row.tokens)), cost]

    scored = ["Strategy", "Test", "By seed", "Gain in points (95%)"]
    lines = table(
        ["Benchmark", "Model", *scored, "Rollouts", "Calls", "Tokens", "Cost"],
        ([row.benchmark, row.model, *scores(row), *spend(row)] for row in results["results"]),
    )
    if results["transfer"]:
        moved = (
            [r.benchmark, r.author, r.model, *scores(r), "HARM" if r.harm else ""]
            for r in results["transfer"]
        )
        lines += ["", *table(["Benchmark", "Learned with", "Used by", *scored, "Flag"], moved)]
    return lines


def _write(out: Path, results: Mapping[str, Sequence[Row]], cells: Sequence[Cell]) -> None:
    saved = {name: [row.model_dump() for row in rows] for name, rows in results.items()}
    (out / "results.json").write_text(to_json(saved, 1), encoding="utf-8")
    (out / "results.md").write_text("\n".join(markdown(results)) + "\n", encoding="utf-8")
    for benchmark, model in {(cell.benchmark, cell.model) for cell in cells}:
        rows = [
            row for row in results["results"] if (row.benchmark, row.model) == (benchmark, model)
        ]
        start = 0.0, fmean(rows[0].scores)
        lines = {row.strategy: [start, (row.rollouts, fmean(row.scores))] for row in rows}
        picture = plot(lines, "Training and validation rollouts", "Test score")
        (out / f"{slug(benchmark)}-{slug(model)}.svg").write_text(picture, encoding="utf-8")
