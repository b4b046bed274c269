"""The skills that a user brings to a workspace."""

from collections.abc import Sequence

from wikiskill.core.errors import InputError
from wikiskill.skills.skill import Skills, named_skills
from wikiskill.workspace.layout import Workspace


def not_yet_imported(workspace: Workspace, paths: Sequence[str]) -> Skills:
    """Naming a starting skill again must not undo what was learned on top of it."""
    named = [skill for path in paths for skill in named_skills((workspace.root / path).resolve())]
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
