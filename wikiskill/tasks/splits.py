"""A seeded, stratified split, in which duplicates stay together and old tasks stay put."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wikiskill.core.errors import InputError
from wikiskill.core.task import SPLITS, Split, Task
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.hashing import digest
from wikiskill.util.text import fold, label_key

Splits = Mapping[Split, Sequence[Task]]

SHARES: dict[Split, float] = {"train": 0.4, "validation": 0.3, "test": 0.3}
MAX_LABELS = 100


def duplicate_key(task: Task) -> str:
    return digest(fold(task.input), task.stored, task.data)


def content_key(task: Task) -> str:
    return task.group or duplicate_key(task)


def labels_of(tasks: Sequence[Task]) -> list[str]:
    """The labels in their usual spelling, if the answers look like labels at all."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for task in tasks:
        spellings[label_key(task.answer)][task.answer] += 1
    labels = sorted(counts.most_common(1)[0][0] for counts in spellings.values())
    short = all(
        0 < len(label) <= 60 and "\n" not in label and label[0] not in "{[" for label in labels
    )
    return labels if short and 2 <= len(labels) <= min(MAX_LABELS, len(tasks) / 2) else []


def split_tasks(source: TaskSource, seed: int, earlier: Splits, limit: int | None = None) -> Splits:
    groups: dict[str, list[Task]] = defaultdict(list)
    for task in source.tasks:
        groups[content_key(task)].append(task)
    placed = _already_placed(groups, source, earlier)
    given = set(source.splits.values())
    if given and len(given) < 3 and not earlier:
        # Many files come with train and test only. The missing split is cut from train.
        placed = {key: split for key, split in placed.items() if split != "train"}
    open_splits = list(SPLITS)
    if len(given) < 3:
        open_splits = [split for split in SPLITS if split == "train" or split not in given]
    stratify = bool(labels_of(source.tasks))

    def stratum(key: str) -> str:
        return fold(groups[key][0].answer) if stratify else ""

    counts: Counter[Split] = Counter()
    for key in sorted(groups, key=lambda key: (key not in placed, stratum(key), digest(seed, key))):
        if key not in placed:
            placed[key] = min(open_splits, key=lambda s: (counts[s] + 0.5) / SHARES[s])
        counts[placed[key]] += len(groups[key])
    splits = {}
    for split in SPLITS:
        members = [task for key in groups if placed[key] == split for task in groups[key]]
        splits[split] = _interleaved(members, seed, stratify)[:limit]
    if empty := [split for split in SPLITS if not splits[split]]:
        raise InputError(
            f"No task is left for the {empty[0]} split, out of {len(source.tasks)} usable rows. "
            "Add tasks: three different ones is the least, and about a hundred can prove a gain."
        )
    return splits


def _already_placed(
    groups: Mapping[str, list[Task]], source: TaskSource, earlier: Splits
) -> dict[str, Split]:
    """A split column decides first, then the earlier split of the same text or id."""
    by_content = {content_key(task): split for split in earlier for task in earlier[split]}
    by_id = {task.id: split for split in earlier for task in earlier[split]}
    placed: dict[str, Split] = {}
    moved = exposed = 0
    for key, tasks in groups.items():
        given = {source.splits[task.id] for task in tasks if task.id in source.splits}
        before = by_content.get(key) or by_id.get(tasks[0].id)
        if given == {"train"} and before and before not in source.splits.values():
            given = {before}  # It was cut from train when the file came without that split.
        if len(given) > 1:
            moved += 1
        if before == "train" and given and "train" not in given:
            exposed += 1
        if split := min(given, key=SPLITS.index, default=before):
            placed[key] = split
    if exposed:
        source.notes.append(
            f"Warning: the split column holds out {exposed} former training tasks. Skills learned "
            "so far may have seen them, which flatters the verdict."
        )
    if moved:
        source.notes.append(
            f"{moved} duplicated tasks spanned splits; each is now in the earliest."
        )
    return placed


def _interleaved(tasks: Iterable[Task], seed: int, stratify: bool) -> list[Task]:
    """Shuffled with the labels taking turns, so that any batch is balanced too."""
    shuffled = sorted(tasks, key=lambda task: task.id)
    random.Random(seed).shuffle(shuffled)
    label = {task.id: fold(task.answer) if stratify else "" for task in shuffled}
    sizes = Counter(label.values())
    seen = Counter[str]()
    position = {}
    for task in shuffled:
        position[task.id] = (seen[label[task.id]] + 0.5) / sizes[label[task.id]]
        seen[label[task.id]] += 1
    return sorted(shuffled, key=lambda task: position[task.id])
