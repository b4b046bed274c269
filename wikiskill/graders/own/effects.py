"""InterCode's Bash reward: a third each for the changed paths, their contents and the output."""

import math
import re
import shlex
from collections import Counter

from wikiskill.core.checks import Check, Container
from wikiskill.core.trace import Attempt
from wikiskill.graders.own.commands import Shell
from wikiskill.graders.own.finding import Finding
from wikiskill.graders.stated import final_answer
from wikiskill.util.text import one_line

Files = dict[str, str]
"""Each path with its content's checksum, or nothing for a folder."""

_SKILL_FOLDERS = ("skills", ".claude", ".agents", ".gemini", ".opencode")


async def same_effect(check: Check, shell: Shell) -> Finding:
    container = Container.of(shell.context.task) or Container(workdir=".")
    folders = shlex.join([container.workdir, *container.folders])
    ours = tuple(f"{container.workdir}/{name}/" for name in _SKILL_FOLDERS)

    async def snapshot() -> Files:
        listing = f"find {folders} -type f -exec md5sum {{}} + -o -printf '  %p\\n'"
        lines = [line.partition("  ") for line in (await shell.run(listing)).stdout.splitlines()]
        return {path: checksum for checksum, _, path in lines if not f"{path}/".startswith(ours)}

    left = await snapshot()
    await shell.run(f"chmod -R u+rwx {folders}; find {folders} -mindepth 1 -delete")
    await shell.run(container.setup)
    start = await snapshot()
    gold = await shell.run(check.values[0])
    wanted = await snapshot()
    expected = (gold.stdout + gold.stderr).strip()

    changed, to_change = _changed(start, left), _changed(start, wanted)
    both = changed & to_change
    wrong = sorted(path for path in both if left.get(path) != wanted.get(path))
    likeness = max(_likeness(output, expected) for output in _outputs(shell.context.attempt))
    parts = [1 - math.erf(len(changed ^ to_change)), 1 - len(wrong) / max(len(both), 1), likeness]
    problems = {
        "Not changed": ", ".join(sorted(to_change - changed)),
        "Changed without need": ", ".join(sorted(changed - to_change)),
        "Wrong contents": ", ".join(wrong),
        "Expected the output": repr(expected) if likeness < 1 else "",
    }
    detail = " ".join(f"{name}: {one_line(text, 300)}." for name, text in problems.items() if text)
    credit = 0.01 + 0.33 * sum(parts)
    return Finding("The work", "have the effect that was asked for", not detail, detail, credit)


def _changed(before: Files, after: Files) -> set[str]:
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


def _outputs(attempt: Attempt) -> list[str]:
    """The reply, and what the last command printed."""
    seen = [step.text for step in attempt.steps if step.kind == "observation"]
    if seen[-1:] == [attempt.answer]:  # Finishing echoes the answer.
        seen.pop()
    return [final_answer(attempt.answer), *("" if text == "Done." else text for text in seen[-1:])]


def _likeness(output: str, expected: str) -> float:
    """The TF-IDF cosine. It ignores case, order and single digits, so it cannot reach 1 here."""
    if output.split() == expected.split():
        return 1
    first, second = (Counter(re.findall(r"\w\w+", text.lower())) for text in (output, expected))

    def weighted(words: Counter[str]) -> dict[str, float]:
        rare = 1 + math.log(1.5)
        return {w: n * (1 if w in first and w in second else rare) for w, n in words.items()}

    one, other = weighted(first), weighted(second)
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    shared = sum(weight * other.get(word, 0) for word, weight in one.items())
    return min(shared / lengths, 0.9) if lengths else 0
