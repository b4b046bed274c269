"""What a user should know about the tasks before any money is spent."""

from collections import Counter, defaultdict

from wikiskill.core.task import Task
from wikiskill.tasks.splits import Splits, duplicate_key, labels_of
from wikiskill.util.text import label_key, one_line, plural

RARE_BELOW = 5
FEW_VALIDATION_TASKS = 10
FEW_TEST_TASKS = 25


def audit(splits: Splits) -> list[str]:
    tasks = [task for split in splits.values() for task in split]
    alike: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        alike[duplicate_key(task)].append(task)
    repeated = [group for group in alike.values() if len(group) > 1]
    conflicts = [group for group in repeated if len({label_key(task.answer) for task in group}) > 1]
    counts = Counter(label_key(task.answer) for task in tasks)
    rare = [label for label in labels_of(tasks) if counts[label_key(label)] < RARE_BELOW]

    findings = ["Tasks: " + ", ".join(f"{len(splits[name]):,} {name}" for name in splits) + "."]
    if repeated:
        extra = plural(len(tasks) - len(alike), "duplicate")
        apart = any(len({task.group for task in group}) > 1 for group in repeated)
        if apart:
            where = "some in other groups, so maybe in other splits"
        else:
            where = "each in its original's split"
        findings.append(f"{extra}, {where}.")
    if conflicts:
        answers = " and ".join(sorted({one_line(task.answer, 30) for task in conflicts[0]}))
        findings.append(
            f"Conflicting answers for {plural(len(conflicts), 'input')}, such as "
            f"{one_line(conflicts[0][0].input, 50)!r} ({answers}). No skill can get both right."
        )
    if rare:
        findings.append(f"Rare labels, with under {RARE_BELOW} tasks: {', '.join(rare[:8])}.")
    if len(splits["validation"]) < FEW_VALIDATION_TASKS:
        findings.append("With so few validation tasks, chance will decide which edits are kept.")
    if len(splits["test"]) < FEW_TEST_TASKS:
        findings.append(
            f"Too few rows to prove any but a very large gain: {len(splits['test'])} test tasks. "
            "About 100 can show a gain of 20 points."
        )
    return findings
