"""What a user should know about the tasks before any money is spent."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from wikiskill.core.task import Task
from wikiskill.tasks.duplicates import context_of, originals
from wikiskill.tasks.splits import Splits, labels_of
from wikiskill.util.text import fold, label_key, one_line, plural

RARE_BELOW = 5
FEW_VALIDATION_TASKS = 10
FEW_TEST_TASKS = 25
PROVABLE_FROM = 6

_NUMBER = re.compile(r"\d+")


def audit(splits: Splits) -> list[str]:
    tasks = [task for split in splits.values() for task in split]
    alike: dict[tuple[str, str], list[Task]] = defaultdict(list)
    for task in tasks:
        alike[fold(task.input), context_of(task)].append(task)
    repeated = [group for group in alike.values() if len(group) > 1]
    conflicts = [group for group in repeated if len({label_key(task.answer) for task in group}) > 1]
    counts = Counter[str]()
    for answer, count in Counter(task.answer for task in tasks).items():
        counts[label_key(answer)] += count
    rare = [label for label in labels_of(tasks) if counts[label_key(label)] < RARE_BELOW]

    findings = ["Tasks: " + ", ".join(f"{len(splits[name]):,} {name}" for name in splits) + "."]
    original = originals(tasks)
    findings += _repeats(splits, original, len(tasks) - len(alike))
    findings += _templates(splits, original)
    if conflicts:
        answers = " and ".join(sorted({one_line(task.answer, 30) for task in conflicts[0]}))
        findings.append(
            f"Conflicting answers for {plural(len(conflicts), 'input')}, such as "
            f"{one_line(conflicts[0][0].input, 50)!r} ({answers}). No skill can get both right."
        )
    if rare:
        findings.append(f"Rare labels, with under {RARE_BELOW} tasks: {', '.join(rare[:8])}.")
    if len(splits["test"]) < PROVABLE_FROM:
        findings.append(
            f"With {plural(len(tasks), 'task')}, a run can show which fail and suggest edits for "
            "you to read. It cannot prove a gain, even if every test task improves. Write more, "
            "or let `wikiskill draft` do so."
        )
    if len(splits["validation"]) < FEW_VALIDATION_TASKS:
        findings.append("With so few validation tasks, chance will decide which edits are kept.")
    if len(splits["test"]) < FEW_TEST_TASKS:
        findings.append(
            f"Too few rows to prove any but a very large gain: {len(splits['test'])} test tasks. "
            "About 100 can show a gain of 20 points."
        )
    return findings


def _templates(splits: Splits, original: Sequence[int]) -> list[str]:
    placed = ((name, task) for name in splits for task in splits[name])
    templates: dict[tuple[str, str], set[int]] = defaultdict(set)
    for (name, task), family in zip(placed, original, strict=True):
        if name == "test" and task.answer and _NUMBER.search(task.input):
            templates[_NUMBER.sub("0", task.input), task.answer].add(family)
    alike = sum(len(families) for families in templates.values() if len(families) > 1)
    if 2 * alike <= len(splits["test"]):
        return []
    return [
        f"{alike:,} of {len(splits['test']):,} test tasks differ from another with the same answer "
        "only in their numbers, and count as separate evidence: if they are one case, give them "
        "one split_group."
    ]


def _repeats(splits: Splits, original: Sequence[int], copies: int) -> list[str]:
    tasks = [task for split in splits.values() for task in split]
    places = [name for name in splits for _ in splits[name]]
    families: dict[int, list[int]] = defaultdict(list)
    for position, number in enumerate(original):
        families[number].append(position)
    repeated = [family for family in families.values() if len(family) > 1]
    apart = [family for family in repeated if len({places[n] for n in family}) > 1]
    where = "" if apart else ", each in its original's split"
    findings = []
    if copies:
        findings.append(f"{plural(copies, 'duplicate')}{where}.")
    if variants := len(tasks) - len(families) - copies:
        findings.append(f"{plural(variants, 'near-duplicate')}{where}.")
    if apart:
        one = apart[0][0]
        other = next(n for n in apart[0] if places[n] != places[one])
        shown = [f"{one_line(tasks[n].input, 50)!r} ({places[n]})" for n in (one, other)]
        findings.append(
            f"Warning: {plural(len(apart), 'task')} with copies or near-duplicates in another "
            f"split, such as {' and '.join(shown)}. The given or earlier splits are kept, so a "
            "skill can score on these by remembering them. Put them in one split, or remove them."
        )
    return findings
