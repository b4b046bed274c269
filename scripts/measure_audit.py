"""CPU seconds to read, split and audit 5,000 and 50,000 tasks. Fails if that grows over 12 times.

python scripts/measure_audit.py
"""

import csv
import multiprocessing
import random
import string
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from wikiskill.core.settings import Settings
from wikiskill.tasks.audit import audit
from wikiskill.tasks.independence import evidence_units
from wikiskill.tasks.reader import read_tasks
from wikiskill.tasks.splits import split_tasks

SIZES = (5_000, 50_000)
MAX_GROWTH = 12
REPEATS = 3


def varied(count: int) -> list[str]:
    """Sentences of made-up words, a few of them common and most of them rare."""
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=3 + n % 7)) for n in range(10_000)]
    pool = draw.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=200_000)
    return [" ".join(draw.choices(pool, k=draw.randint(6, 24))) + "." for _ in range(count)]


def template(count: int) -> list[str]:
    return [f"Ticket {n} is about a crash when the report is opened." for n in range(count)]


def near_copies(count: int) -> list[str]:
    """Forty sentences, each many times with one letter doubled and another ending."""
    draw = random.Random(0)
    sentences = varied(40)
    texts = []
    for n in range(count):
        text = sentences[n % len(sentences)]
        at = draw.randrange(len(text))
        texts.append(text[: at + 1] + text[at:] + draw.choice(["", "!", " pls", " Thanks"]))
    return texts


def seconds(path: Path) -> tuple[float, float]:
    start = time.process_time()
    splits = split_tasks(read_tasks(path, Settings()), 0, {})
    audit(splits)
    audited = time.process_time()
    # Without one task, so that the audit's work is not reused.
    evidence_units(splits["test"][1:], [*splits["train"], *splits["validation"]])
    return audited - start, time.process_time() - audited


def mean_seconds(make: Callable[[int], list[str]]) -> tuple[float, float, float]:
    """The small audit, the large one, and the large one's evidence units."""
    with tempfile.TemporaryDirectory() as folder:
        small, large = (Path(folder, f"{count}.csv") for count in SIZES)
        for path, count in zip((small, large), SIZES, strict=True):
            with path.open("w", newline="") as file:
                rows = [(text, f"desk-{n % 8}") for n, text in enumerate(make(count))]
                csv.writer(file).writerows([("text", "label"), *rows])
        # The sizes take turns, since a shared machine's speed drifts from minute to minute.
        order = [small, small, large, small, small] * REPEATS
        # A process for each run, so that none finds the caches of another.
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            runs = list(zip(order, pool.map(seconds, order, chunksize=1), strict=True))
    return (
        fmean(times[0] for path, times in runs if path == small),
        fmean(times[0] for path, times in runs if path == large),
        fmean(times[1] for path, times in runs if path == large),
    )


def main() -> int:
    print(f"| Tasks | {SIZES[0]:,} | {SIZES[1]:,} | Growth | Evidence units of {SIZES[1]:,} |")
    print("|-|-|-|-|-|")
    growths = []
    for make in (varied, template, near_copies):
        small, large, units = mean_seconds(make)
        growths.append(large / small)
        times = f"{small:.2f} s | {large:.2f} s | {growths[-1]:.1f} | {units:.2f} s"
        print(f"| {make.__name__} | {times} |")
    return int(max(growths) > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
