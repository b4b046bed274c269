"""The SETTINGS flags, declared once for every command that takes them."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

FLAGS: dict[str, tuple[Any, str, str]] = {
    "tasks": (str, "FILE", "CSV, TSV, xlsx, JSON, JSON Lines or YAML."),
    "input": (str, "COLUMN", "The column with the task, or several joined by commas."),
    "answer": (str, "COLUMN", "The column with the right answer."),
    "sheet": (str, "NAME", "The sheet to read, if the workbook has several."),
    "encoding": (str, "NAME", "The file's encoding, if not Unicode or Windows-1252."),
    "instruction": (str, "TEXT", "What the agent is asked to do."),
    "grader": (
        str,
        "NAME",
        "label, exact, contains, regex, numeric, f1, json, math, judge, 'command:COMMAND' or "
        "module:function.",
    ),
    "rubric": (str, "TEXT", "What the judge grader looks for."),
    "model": (str, "SPEC", "openai:NAME, ollama:NAME, local:REPO_OR_GGUF or PROVIDER:NAME."),
    "optimizer": (
        str,
        "SPEC",
        "The curator's and proposer's model, or a client. Default: the model.",
    ),
    "base_url": (str, "URL", "An OpenAI-compatible or Ollama server."),
    "optimizer_base_url": (str, "URL", "Another server for the optimizer."),
    "agent": (
        str,
        "COMMAND",
        "A command, module:object, claude, codex, gemini, opencode, tools or state.",
    ),
    "skill": (list[str], "PATH", "A skill folder to start from, or a folder of them. Repeatable."),
    "benchmark": (str, "NAME", "A bundled job, such as demo."),
    "data": (str, "DIR", "The benchmark's data."),
    "search_url": (str, "URL", "A SearXNG server, for benchmarks with live search."),
    "limit": (int, "N", "Use at most N tasks of each split."),
    "seed": (int, "N", "Decides the split and every sample."),
    "strategy": (str, "NAME", "wikiskill, trace2skill, evoskill, skillopt, few-shot or none."),
    "shots": (int, "N", "Examples that the few-shot control pastes in."),
    "gate": (str, "NAME", "strict, confident or no-regression."),
    "repeats": (int, "N", "Runs of each validation and test task, for noisy agents."),
    "exhaustive": (bool, "", "The paper's exact procedure, with no reuse and no early stop."),
    "futility": (bool, "", "Stop validating once a win is unlikely."),
    "concurrency": (int, "N", "Tasks in flight."),
    "iterations": (int, "N", "In total for the workspace. Default: 8."),
    "max_calls": (int, "N", "A hard cap, in total for the workspace."),
    "max_rollouts": (int, "N", "Training and validation rollouts in total."),
    "max_cost": (float, "DOLLARS", "A hard cap, in total for the workspace."),
}


FOR_COMPARISONS = ("shots", "max_rollouts")


def with_settings(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace a command's `**settings` by these flags, or by all the usual ones."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        own = [
            p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
        ]
        flags = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, typer.Option(metavar=metavar or None, help=text)],
            )
            for name, (kind, metavar, text) in FLAGS.items()
            if name in names or not (names or name in FOR_COMPARISONS)
        ]
        function.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        function.__annotations__ = {p.name: p.annotation for p in [*own, *flags]}
        return function

    return decorate
