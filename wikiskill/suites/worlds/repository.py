"""The SKILL.state software repository: features go through commits, reviews and CI to a merge."""

import random
from dataclasses import dataclass

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.environments import EnvironmentContext
from wikiskill.environments.toolbox import RefusedError
from wikiskill.suites.worlds.simulation import Simulation

STEPS_A_FEATURE = 7
CI_FAILS = 0.3
REVIEW_OBJECTS = 0.3


@dataclass
class Branch:
    """A feature branch in the simulated repository. `pull` is its pull request's number."""

    file: str
    needs_commit: bool = True
    ci_passes: bool = False
    pull: int | None = None


class Repository(Simulation):
    """A simulated repository, scored by the share of features merged without breaking master."""

    instructions = (
        "You maintain a repository. For each issue: commit its file to its branch, open a pull "
        "request, and merge it. Merge only while its CI passes and no review asks for a change; "
        "a change needs a new commit. Each notice is shown once. Wait if nothing can be done."
    )

    def __init__(self, task: Task, context: EnvironmentContext | None = None) -> None:
        super().__init__(task, [self.commit, self.create_pr, self.merge, self.fix_ci, self.wait])
        self.branches: dict[str, Branch] = {}
        self._features = max(self.horizon // STEPS_A_FEATURE, 1)
        self._notices: list[str] = []
        self._assigned = self._pulls = self._merged = 0

    def commit(self, branch: str, file: str) -> str:
        """Commit a file to a branch, which runs CI."""
        found = self._branch(branch)
        if file != found.file:
            raise RefusedError(f"{file} is not part of {branch}.")
        self.acted_on(branch, found.needs_commit)
        found.needs_commit = False
        found.ci_passes = self.random.random() >= CI_FAILS
        self._notices.append(f"CI {'passed' if found.ci_passes else 'failed'} on {branch}.")
        return f"Committed to {branch}."

    def create_pr(self, branch: str) -> str:
        """Open a pull request for a branch."""
        found = self._branch(branch)
        if found.pull or found.needs_commit:
            self.acted_on(branch, False)
            raise RefusedError(f"{branch} has a pull request already, or no commit.")
        self._pulls += 1
        found.pull = self._pulls
        if self.random.random() < REVIEW_OBJECTS:
            found.needs_commit = True
            self._notices.append(f"Review: pull request {found.pull} needs a change.")
        return f"Opened pull request {found.pull} for {branch}."

    def merge(self, pr_id: int) -> str:
        """Merge a pull request into master and delete its branch."""
        name = next((name for name, branch in self.branches.items() if branch.pull == pr_id), None)
        if name is None:
            raise RefusedError(f"pull request {pr_id} is not open.")
        branch = self.branches.pop(name)
        sound = branch.ci_passes and not branch.needs_commit
        if sound:
            self._merged += 1
        self.acted_on(name, sound)
        return f"Merged {name}." if sound else f"Merged {name}, which broke master."

    def fix_ci(self, branch: str) -> str:
        """Repair a branch's failing CI."""
        found = self._branch(branch)
        if found.ci_passes or found.needs_commit:
            self.acted_on(branch, False)
            raise RefusedError(f"there is no CI failure to fix on {branch}.")
        found.ci_passes = True
        self._notices.append(f"CI passed on {branch}.")
        return f"Fixed {branch}."

    def _branch(self, name: str) -> Branch:
        if name not in self.branches:
            raise RefusedError(f"there is no branch {name}.")
        return self.branches[name]

    def next_event(self) -> str:
        # Issues come faster than they can be closed, so several are open at once.
        if self._assigned < self._features and self.turn % 3 == 0:
            self._assigned += 1
            name = f"feature-{self._assigned}"
            file = f"module_{self.random.randrange(1000)}.py"
            self.branches[name] = Branch(file)
            self._notices.append(f"Issue: change {file} on {name}.")
        notices = self._notices
        self._notices = []
        return "\n".join(notices) or "No news."

    def drift(self) -> tuple[str, str] | None:
        ready = [name for name, branch in self.branches.items() if not branch.needs_commit]
        if not ready:
            return None
        name = self.random.choice(ready)
        self.branches[name].needs_commit = True
        return name, f"Alert: a force-push wiped the commits on {name}."

    def telemetry(self, draw: random.Random) -> str:
        return (
            f"server {draw.randrange(20)}: CPU {draw.randrange(100)}%, RAM {draw.randrange(100)}%"
        )

    async def grade(self, answer: str) -> Grade:
        return Grade(
            score=self._merged / self._features,
            feedback=f"{self._merged} of {self._features} features were merged soundly.",
        )
