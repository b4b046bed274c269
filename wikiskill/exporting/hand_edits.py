"""What a person changed in an installed skill, which the workspace knows nothing of."""

from collections.abc import Mapping

from wikiskill.core.errors import InputError
from wikiskill.skills.changes import lines_of, missing_lines
from wikiskill.skills.skill import SKILL_FILE, Skill
from wikiskill.util.encoding import decode
from wikiskill.util.text import one_line
from wikiskill.workspace.layout import Workspace


def overwritten(
    installed: Mapping[str, bytes], new: Skill, workspace: Workspace, protect: bool
) -> list[str]:
    """A warning for each such line that the export drops. With `protect`, any edit stops it."""
    if SKILL_FILE not in installed:
        return []
    try:
        old = Skill.parse(decode(installed[SKILL_FILE]), new.name)
    except InputError:
        return []
    names = {name for i in workspace.iterations() for name in (i.parent, i.candidate)}
    versions = [workspace.starting_skills(), *map(workspace.version, names)]
    known = [new, *(skill for skills in versions if (skill := skills.get(new.name)))]
    if any(lines_of(old) == lines_of(skill) for skill in known):
        return []
    ever = {line for skill in known for line in lines_of(skill)}
    lost = [one_line(line) for line in missing_lines(lines_of(old), new) if line not in ever]
    if protect:
        raise InputError(
            f"The installed skill {new.name} was edited by hand, and is left as it is. Make the "
            f"same edit in {workspace.root / 'skills' / new.name / SKILL_FILE}."
            + "".join(f"\n  {line}" for line in lost)
        )
    return [f"{new.name}: a line that only the installed copy had is gone: {line}" for line in lost]
