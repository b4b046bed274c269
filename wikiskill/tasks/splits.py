"""A seeded, stratified split, in which duplicates stay together and old tasks stay put."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wikiskill.core.checks import identifying_data
from wikiskill.core.errors import InputError
from wikiskill.core.task import SPLITS, Split, Task
from wikiskill.tasks.duplicates import joined, originals
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.hashing import digest
from wikiskill.util.text import fold, label_key

Splits = Mapping[Split, Sequence[Task]]

SHARES: dict[Split, float] = {"train": 0.4, "validation": 0.3, "test": 0.3}
MAX_LABELS = 100
"""With more, labels must repeat more to count as labels, and splits are not stratified."""


def duplicate_key(task: Task) -> str:
    return digest(fold(task.input), task.stored, identifying_data(task))


def content_key(task: Task) -> str:
    return task.group or duplicate_key(task)


def labels_of(tasks: Sequence[Task]) -> list[str]:
    """The labels in their usual spelling, if the answers look like labels at all."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for answer, count in Counter(task.answer for task in tasks).items():
        spellings[label_key(answer)][answer] = count
    labels = sorted(counts.most_common(1)[0][0] for counts in spellings.values())
    short = all(
        0 < len(label) <= 60 and "\n" not in label and label[0] not in "{[" for label in labels
    )
    if len(labels) > MAX_LABELS:
        # Answers to open questions repeat too, but leave a long tail of those that occur once.
        once = sum(counts.total() == 1 for counts in spellings.values())
        repeat = len(labels) <= len(tasks) / 2.5 and once <= len(tasks) / 10
    else:
        repeat = 2 <= len(labels) <= len(tasks) / 2
    return labels if short and repeat else []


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
    stratify = 0 < len(labels_of(source.tasks)) <= MAX_LABELS

    def stratum(key: str) -> str:
        return fold(groups[key][0].answer) if stratify else ""

    bundles = _bundles(groups, placed, source, earlier, open_splits)
    counts: Counter[Split] = Counter()
    for key, split in placed.items():
        counts[split] += len(groups[key])
    for bundle in sorted(bundles, key=lambda keys: (stratum(keys[0]), digest(seed, keys[0]))):
        split = min(open_splits, key=lambda s: (counts[s] + 0.5) / SHARES[s])
        for key in bundle:
            placed[key] = split
            counts[split] += len(groups[key])
    splits = {}
    for split in SPLITS:
        members = [task for key in groups if placed[key] == split for task in groups[key]]
        splits[split] = _limited(
            _interleaved(members, seed, stratify), limit, earlier.get(split, ())
        )
    if empty := [split for split in SPLITS if not splits[split]]:
        raise InputError(
            f"No task is left for the {empty[0]} split, out of {len(source.tasks)} usable rows. "
            "Add tasks: three different ones is the least, and about a hundred can prove a gain. "
            "Near-duplicates and the tasks of one split_group count as one."
        )
    return splits


def _bundles(
    groups: Mapping[str, list[Task]],
    placed: dict[str, Split],
    source: TaskSource,
    earlier: Splits,
    open_splits: list[Split],
) -> list[list[str]]:
    """The keys still to place, with near-duplicates together. Those of a placed task join it."""
    if len(placed) == len(groups):
        return []
    keys = [key for key, members in groups.items() for _ in members]
    old = [(split, task) for split in earlier for task in earlier[split]]
    tasks = [task for members in groups.values() for task in members]
    tasks += [task for _, task in old]
    units = joined(tasks, originals(tasks))
    unit_of = dict(zip(keys, units, strict=False))
    taken: dict[int, set[Split]] = defaultdict(set)
    for key, split in placed.items():
        taken[unit_of[key]].add(split)
    for (split, _), unit in zip(old, units[len(keys) :], strict=True):
        taken[unit].add(split)
    bundles: dict[int, list[str]] = defaultdict(list)
    for key in sorted(groups.keys() - placed.keys()):
        allowed = taken.get(unit_of[key], set())
        if any(task.id in source.splits for task in groups[key]):
            allowed = allowed & set(open_splits)  # The user's training rows are never held out.
        if allowed:
            placed[key] = min(allowed, key=SPLITS.index)
        else:
            bundles[unit_of[key]].append(key)
    return list(bundles.values())


def _limited(tasks: list[Task], limit: int | None, earlier: Sequence[Task]) -> list[Task]:
    """The tasks in use come last in `earlier`, and keep their places."""
    if limit is None:
        return tasks
    recency = {task.id: number for number, task in enumerate(earlier, 1)}
    preferred = sorted(tasks, key=lambda task: -recency.get(task.id, 0))
    kept = {task.id for task in preferred[:limit]}
    return [task for task in tasks if task.id in kept]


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
