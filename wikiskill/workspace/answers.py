"""The agent's answers to held-out tasks. They lie in results/, which no optimizer can read."""

from collections.abc import Sequence

from wikiskill.core.record import Files
from wikiskill.core.task import Split
from wikiskill.core.trace import Trace
from wikiskill.workspace.layout import Workspace


def saving_answers(split: Split, setup: str, version: str, traces: Sequence[Trace]) -> Files:
    """Without the inputs and expected answers, which tasks/ has."""
    bare = (trace.model_copy(update={"input": "", "expected": ""}) for trace in traces)
    lines = [trace.model_dump_json(exclude_defaults=True) + "\n" for trace in bare]
    return {_path(split, setup, version): "".join(lines)} if lines else {}


def saved_answers(workspace: Workspace, split: Split, setup: str, version: str) -> list[Trace]:
    return workspace.records(_path(split, setup, version), Trace)


def _path(split: Split, setup: str, version: str) -> str:
    return f"results/answers/{split}-{setup[:8]}-{version}.jsonl"
