"""The verdict that a workspace can claim today, for everything that reads one."""

from wikiskill.core.results import Proof
from wikiskill.evaluation.experiment import current_experiment, saved_experiment, setup_of
from wikiskill.graders.registry import CORRECTED
from wikiskill.skills.skill import Skills
from wikiskill.util.hashing import digest
from wikiskill.workspace.layout import Workspace
from wikiskill.workspace.task_file import has_task_file_changed


def current_proof(workspace: Workspace, skills: Skills) -> Proof | None:
    """The latest test result for these skills, under today's experiment and test tasks."""
    proofs = [proof for proof in workspace.looks() if proof.version == skills.version]
    if not proofs or has_task_file_changed(workspace):
        return None
    if experiment := current_experiment(workspace):
        tasks = workspace.splits().get("test", [])
        setup = setup_of(experiment.fingerprint, tasks, workspace.settings().repeats)
        valid = [proof for proof in proofs if proof.setup == setup]
    elif saved_experiment(workspace) is None and workspace.settings().grader not in CORRECTED:
        valid = [proof for proof in proofs if proof.basis == _released_basis(workspace)]
    else:
        valid = []
    return valid[-1] if valid else None


def why_untested(workspace: Workspace, skills: Skills) -> str:
    """For skills that have no current verdict."""
    if not any(proof.version == skills.version for proof in workspace.looks()):
        return "These skills are untested; `wikiskill evolve` tests them."
    saved, current = saved_experiment(workspace), current_experiment(workspace)
    if has_task_file_changed(workspace):
        cause = "the task file changed"
    elif saved is None and workspace.settings().grader in CORRECTED:
        cause = f"the {workspace.settings().grader} grader has been corrected"
    elif saved and current and (changes := saved.changes_in(current)):
        cause = f"{' and '.join(changes)} changed"
    else:
        cause = "the agent, the grader or the test tasks changed"
    return f"The last verdict is stale, as {cause}. `wikiskill evolve` measures it again."


def _released_basis(workspace: Workspace) -> str:
    """All that version 0.1 saved about a Python agent or grader. The next run replaces it."""
    settings = workspace.settings()
    chosen = settings.agent, settings.model.spec, settings.grader, settings.instruction
    return digest(workspace.read("tasks/test.jsonl"), chosen)
