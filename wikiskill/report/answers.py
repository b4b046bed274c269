"""A task's answers before and after learning, for `show`, `review` and the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from statistics import fmean

from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.core.task import Split, Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.experiment import current_experiment, setup_of
from wikiskill.evaluation.statistics import TIE
from wikiskill.workspace.answers import saved_answers
from wikiskill.workspace.layout import Workspace


class Side(Record):
    """How one set of skills did on a task."""

    label: str
    score: float
    traces: list[Trace]
    """One for each repeat. None where an older version kept only the score."""

    def lines(self) -> Iterator[str]:
        yield f"{self.label}: score {self.score:.2f}"
        if not self.traces:
            yield "  Its answer was not kept. `wikiskill eval --fresh` makes a new one."
        for trace in self.traces:
            parts: list[tuple[str, str]] = [(step.kind, step.text) for step in trace.steps]
            parts += [("answer", trace.answer), ("feedback", trace.failure or trace.feedback)]
            yield from (
                f"  [{kind}] {text}".replace("\n", "\n    ") for kind, text in parts if text
            )


class Answers(Record):
    """One task, before and after. It is what `show` prints."""

    id: str
    split: Split
    input: str
    expected: str
    category: str
    before: Side | None
    after: Side | None

    @property
    def change(self) -> str:
        if not self.before or not self.after or abs(self.after.score - self.before.score) <= TIE:
            return "unchanged"
        return "fixed" if self.after.score > self.before.score else "broken"

    def lines(self) -> Iterator[str]:
        yield f"Task {self.id} ({self.split}): {self.input}"
        if self.expected:
            yield f"Expected: {self.expected}"
        sides = [side for side in (self.before, self.after) if side]
        for side in sides:
            yield ""
            yield from side.lines()
        if not sides:
            yield f"It has not been run yet. `wikiskill eval --split {self.split}` runs its split."


def show(workspace: Workspace, name: str) -> Answers:
    splits = workspace.splits()
    for split, tasks in splits.items():
        for task in (task for task in tasks if task.id == name):
            if split == "train":
                return _trained(workspace, task)
            return next(found for found in held_out(workspace, split) if found.id == name)
    known = [task.id for tasks in splits.values() for task in tasks]
    close = get_close_matches(name, known, 3) or known[:3]
    raise InputError(f"There is no task '{name}'. tasks/ lists them, such as {', '.join(close)}.")


def held_out(workspace: Workspace, split: Split) -> list[Answers]:
    """The starting skills against today's, under the latest set-up that scored either."""
    versions = workspace.starting_skills().version, workspace.skills().version
    if split == "test":
        setups = [look.setup for look in reversed(workspace.looks())]
    else:
        setups = [iteration.setup for iteration in reversed(workspace.iterations())]
    if experiment := current_experiment(workspace):
        tasks = workspace.splits().get(split, [])
        setups.insert(0, setup_of(experiment.fingerprint, tasks, workspace.settings().repeats))
    scored = (s for s in setups if any(workspace.scorecard(split, s, v) for v in versions))
    return compared(workspace, split, next(scored, ""), *versions)


def compared(workspace: Workspace, split: Split, setup: str, old: str, new: str) -> list[Answers]:
    tasks = workspace.splits().get(split, [])
    before = _sides(workspace, split, setup, old, "Before")
    after = _sides(workspace, split, setup, new, "After") if new != old else {}
    return [_answers(task, split, before.get(task.id), after.get(task.id)) for task in tasks]


def _sides(
    workspace: Workspace, split: Split, setup: str, version: str, label: str
) -> dict[str, Side]:
    card = workspace.scorecard(split, setup, version)
    traces = defaultdict(list)
    for trace in saved_answers(workspace, split, setup, version):
        traces[trace.task].append(trace)
    scores = card.scores if card else {}
    return {task: Side(label=label, score=s, traces=traces[task]) for task, s in scores.items()}


def _trained(workspace: Workspace, task: Task) -> Answers:
    """Its first attempt and its latest."""
    start = Trace.name(task.id, "")
    sides: dict[str, Side] = {}
    for curation in workspace.curations():
        for name in (n for n in curation.traces if n.startswith(start) and n not in sides):
            if (trace := workspace.trace(name)) and trace.task == task.id:
                sides[name] = _side(f"In iteration {curation.iteration}", [trace])
    found = list(sides.values())
    return _answers(task, "train", found[0] if found else None, found[-1] if found[1:] else None)


def _side(label: str, traces: Sequence[Trace]) -> Side:
    return Side(label=label, score=fmean(trace.points for trace in traces), traces=list(traces))


def _answers(task: Task, split: Split, before: Side | None, after: Side | None) -> Answers:
    return Answers(
        id=task.id,
        split=split,
        input=task.input,
        expected=task.answer,
        category=task.category,
        before=before,
        after=after,
    )
