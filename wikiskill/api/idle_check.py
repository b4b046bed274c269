"""Find the tasks that an agent would pass by doing nothing."""

from wikiskill.agents import Agent
from wikiskill.api.preparation import Preparation
from wikiskill.core.checks import Checks, Container, Repository
from wikiskill.core.errors import WikiskillError
from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.evaluation.runner import Runner
from wikiskill.graders.own import OwnChecks
from wikiskill.graders.registry import CHECK_GRADERS
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context
from wikiskill.system.repositories import is_url
from wikiskill.util.redact import Redactor
from wikiskill.util.text import one_line, plural


class Idle(Agent):
    """Leaves its folder as it is."""

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        return Attempt()


async def idle_notes(plan: Preparation, progress: Progress) -> list[str]:
    """The checkouts that this sets up are kept for the run."""
    tasks = [task for task in plan.tasks if _is_worth_trying(task)]
    if not tasks or plan.settings.grader not in CHECK_GRADERS:
        return []
    grader = OwnChecks(plan.settings.agent_timeout, None)
    runner = Runner(Idle(), grader, plan.workspace.root, Redactor())
    passing, broken = [], {}
    progress.stage("Running each check before any work", len(tasks))
    for task in tasks:
        try:
            trace = await runner(task, Skills(), "idle")
        except WikiskillError as error:
            broken[task.id] = str(error)
        else:
            if trace.passed:
                passing.append(task.id)
            elif "It exited with 127:" in trace.feedback:
                broken[task.id] = trace.feedback
        progress.advance()
    notes = []
    if passing:
        notes.append(
            f"Warning: the check already passes before any work in {plural(len(passing), 'task')}: "
            f"{', '.join(passing)}. Give each a test that fails first, or remove it."
        )
    if broken:
        name, why = next(iter(broken.items()))
        notes.append(
            f"Warning: {plural(len(broken), 'task')} could not be checked, such as {name}: "
            f"{one_line(why, 400)}"
        )
    return notes or [f"No check passes before any work, of {plural(len(tasks), 'task')}."]


def _is_worth_trying(task: Task) -> bool:
    """Published benchmarks were tried by their authors, and would take hours to fetch."""
    kinds = {check.kind for check in Checks.of(task).checks}
    if container := Container.of(task):
        return "reward" in kinds and not container.needs_image
    if repository := Repository.of(task):
        return "command" in kinds or ("tests" in kinds and not is_url(repository.repo))
    return "command" in kinds
