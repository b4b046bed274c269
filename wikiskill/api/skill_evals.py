"""A skill and the evals in its folder: naming one of the two is enough."""

import os
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.skills.files import EVALS
from wikiskill.skills.skill import SKILL_FILE
from wikiskill.tasks.formats.registry import FOLDER_FORMATS

_TABLES = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".yaml", ".yml")


def evals_of(settings: Settings, root: Path) -> tuple[dict[str, Any], list[str]]:
    """The `tasks` setting for a run that names only a skill, and a note."""
    if len(settings.skill) != 1:
        return {}, []
    skill = (root / settings.skill[0]).resolve()
    skill = skill.parent if skill.is_file() else skill
    # A plugin keeps one folder of evals beside its folder of skills.
    plugins = [folder.parent for folder in (skill, skill.parent) if folder.name == "skills"]
    for folder in (owner / EVALS for owner in [skill, *plugins]):
        if not folder.is_dir():
            continue
        files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in _TABLES]
        if folder / "evals.json" in files:
            found = folder / "evals.json"
        elif any(fits(folder) for fits, _ in FOLDER_FORMATS.values()):
            found = folder
        elif len(files) == 1:
            found = files[0]
        elif files:
            names = ", ".join(file.name for file in files)
            raise InputError(f"{folder} holds several files ({names}). Name one with --tasks.")
        else:
            continue
        note = f"Tasks: {os.path.relpath(found, skill)}, found from the skill."
        if others := [file.name for file in files if file != found]:
            note += f" Use --tasks and another workspace for {', '.join(others)}."
        return {"tasks": os.path.relpath(found, root)}, [note]
    return {}, []


def skill_of(settings: Settings, root: Path) -> tuple[dict[str, Any], list[str]]:
    """The `skill` setting for a run that names only a skill's evals, and a note."""
    path = (root / (settings.tasks or "")).resolve()
    folder = path if path.is_dir() else path.parent
    if folder.name.lower() != EVALS:
        return {}, []
    found = folder.parent if (folder.parent / SKILL_FILE).is_file() else folder.parent / "skills"
    if not (found / SKILL_FILE).is_file() and not any(found.glob(f"*/{SKILL_FILE}")):
        return {}, []
    return {"skill": [os.path.relpath(found, root)]}, [f"Starting from the skill in {found.name}/."]
