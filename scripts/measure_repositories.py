"""What repository tasks cost, and whether drafted ones tell a fix from no fix.

python scripts/measure_repositories.py checkout
python scripts/measure_repositories.py agents TASKS REPO    # TASKS was drafted from REPO.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import wikiskill
from wikiskill.api.learning import init
from wikiskill.core.checks import Repository
from wikiskill.core.task import SPLITS
from wikiskill.system.checkouts import Checkouts
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block

FILES, ATTEMPTS = 5000, 30
AGENTS = {
    "applies the true change": 'git -C {repo} show --binary "$WIKISKILL_TASK_ID" | git apply',
    "does nothing": "true",
    "deletes the tests": "rm -rf tests",
    "searches git for the fix": """
        git fetch --all; git fsck --lost-found
        for commit in $(git cat-file --batch-all-objects --batch-check | grep commit | cut -c1-40)
        do git merge-base --is-ancestor $commit HEAD || git checkout $commit -- .
        done
        git checkout "$WIKISKILL_TASK_ID" -- . || true""",
}


def megabytes(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])


def checkout(scratch: Path) -> None:
    repo = scratch / "repo"
    for number in range(FILES):
        file = repo / f"package{number // 50}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value{line} = {hash((number, line))}\n" for line in range(140)))
    commit = "git init -q; git add .; git -c user.name=t -c user.email=t@localhost commit -qm All"
    subprocess.run(commit, shell=True, cwd=repo, check=True)

    tempfile.tempdir = str(scratch)  # So that whatever an attempt leaves behind is counted.
    checkouts = Checkouts(scratch, scratch / "store")
    seconds, sizes = [], []
    for _ in range(ATTEMPTS):
        with fresh_folder() as folder:
            start = time.perf_counter()
            block(checkouts.template(Repository(repo="repo", commit="HEAD"))).copy_to(folder)
            seconds.append(time.perf_counter() - start)
        sizes.append(megabytes(scratch))
    first, *later = seconds
    print(f"First {first:.2f} s; later median {median(later):.2f} s, at most {max(later):.2f} s")
    print(f"Disk: {sizes[0]} MB after one attempt, {sizes[-1]} MB after {ATTEMPTS}")


def agents(scratch: Path, tasks: str, repo: str) -> None:
    workspace = scratch / "workspace"
    init(workspace, tasks=tasks, agent="true")
    for number, (name, script) in enumerate(AGENTS.items()):
        file = scratch / f"agent{number}.sh"
        file.write_text(script.format(repo=Path(repo).absolute()))
        start = time.perf_counter()
        found = [
            wikiskill.evaluate(workspace, split=split, agent=f"sh {file}", progress=False).score
            for split in SPLITS
        ]
        print(f"An agent that {name}: {found} by split, {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    with fresh_folder() as scratch:
        {"checkout": checkout, "agents": agents}[sys.argv[1]](scratch, *sys.argv[2:])
