"""The skills that a user brings to a workspace."""

from collections.abc import Sequence

from wikiskill.core.errors import InputError
from wikiskill.skills.leaks import held_out_warnings
from wikiskill.skills.skill import Skills, named_skills
from wikiskill.skills.withholding import TaskFile, left_out_notes
from wikiskill.tasks.splits import Splits
from wikiskill.workspace.layout import Workspace


def not_yet_imported(workspace: Workspace, paths: Sequence[str], task_file: TaskFile) -> Skills:
    """Naming a starting skill again must not undo what was learned on top of it."""
    found = [named_skills((workspace.root / path).resolve()) for path in paths]
    named = [skill for skills in found for skill in task_file.removed_from(skills)]
    start, now = workspace.starting_skills(), workspace.skills()
    new = [skill for skill in named if skill not in (start.get(skill.name), now.get(skill.name))]
    for skill in new:
        if len(start) + len(workspace.iterations()) and now.get(skill.name) != start.get(
            skill.name
        ):
            raise InputError(
                f"The workspace's skill '{skill.name}' has changed since the start, and --skill "
                f"would replace it. Edit {workspace.root / 'skills' / skill.name} instead."
            )
    return Skills(new)


def skill_notes(
    workspace: Workspace, paths: Sequence[str], new: Skills, task_file: TaskFile, splits: Splits
) -> list[str]:
    """What was left out of the skills, and which of their files still hold held-out answers."""
    notes = []
    for path in [*paths, "skills"]:
        notes += left_out_notes((workspace.root / path).resolve(), task_file)
    skills = task_file.removed_from(Skills([*workspace.skills(), *new]))
    held_out = [*splits.get("validation", ()), *splits.get("test", ())]
    notes += [f"Warning: {warning}" for warning in held_out_warnings(skills, held_out)]
    return list(dict.fromkeys(notes))
