"""Export: stage the skill, back up what it replaces, then move it into place."""

import shutil
import stat
import tempfile
import time
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from wikiskill.agents.retrieval import Retriever
from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.core.results import Proof
from wikiskill.core.settings import FILE_NAME, Settings
from wikiskill.evaluation.claims import current_proof, why_untested
from wikiskill.evaluation.summary import describe
from wikiskill.exporting.hand_edits import overwritten
from wikiskill.exporting.leftovers import carry_over, leftovers
from wikiskill.exporting.review import removals, warnings
from wikiskill.exporting.spec import valid_contents
from wikiskill.skills.files import (
    Executable,
    executables,
    is_program,
    list_folder,
    read_file,
    write_files,
)
from wikiskill.skills.leaks import held_out_warnings
from wikiskill.skills.skill import SKILL_FILE, diff, named_skills
from wikiskill.skills.withholding import left_out_notes
from wikiskill.workspace.layout import Workspace, locate

CLIENT_FOLDERS = {
    "claude": (".claude", ".claude"),
    "codex": (".agents", ".agents"),
    "gemini": (".gemini", ".gemini"),
    "cursor": (".cursor", ".cursor"),
    "copilot": (".github", ".copilot"),
    "opencode": (".opencode", ".config/opencode"),
}
"""Where `skills/` is in a project, and in the user's home."""


class Exported(Record):
    """What `export` wrote and replaced, with the verdict and what to review."""

    paths: list[str]
    backups: list[str]
    diff: str
    verdict: str
    """proven, not_proven, worse or untested."""
    summary: list[str]
    warnings: list[str]


def export(
    to: str | Path,
    workspace: str | Path | None = None,
    *,
    user: bool = False,
    protect_edits: bool = False,
) -> Exported:
    """Install the workspace's skills in a folder, for a client, or as zip files.

    With `protect_edits`, an installed skill that was edited by hand is an error.
    """
    place = Workspace.open(workspace)
    skills = place.skills()
    proof = current_proof(place, skills)
    splits = place.splits()
    training = splits.get("train", [])
    if not len(skills):
        raise InputError(
            "No skill has been accepted yet. See `wikiskill log`, or run `wikiskill evolve "
            "--more 4`."
        )
    as_zip = str(to) == "zip" or str(to).endswith(".zip")
    if as_zip and str(to) != "zip" and len(skills) > 1:
        raise InputError("A zip holds one skill, and there are several. Use --to zip.")
    folder = Path() if as_zip else _folder(to, user)
    if folder.resolve().is_relative_to(place.root / "skills") or folder.is_file():
        raise InputError(
            f"{folder} is a file, or the workspace's own skills folder. Choose another --to."
        )

    if folder.absolute().is_relative_to(place.root):
        place.inside(str(folder.absolute().relative_to(place.root)))
    place.check_merged()
    provenance = _provenance(skills.version, proof)
    owner = folder.absolute().parent.name  # A client's folder may also be named by its path.
    client = next((name for name, homes in CLIENT_FOLDERS.items() if owner in homes), "")
    paths, backups, changes, notes = [], [], [], []
    for skill in skills:
        contents, adjusted = valid_contents(skill, provenance, as_zip, client)
        target = folder / skill.name
        if as_zip:
            target = Path(f"{skill.name}.zip" if to == "zip" else to)
        if place.root.is_relative_to(target.resolve()):
            raise InputError(f"{target} holds the workspace. Choose another --to.")
        kept = leftovers(target, place.task_file())
        before = _existing(target, skill.name, kept)
        if before != contents or executables(before) != executables(contents):
            if before:
                notes += overwritten(before, skill, place, protect_edits)
                backups.append(str(_back_up(target, place)))
                changes.append(diff(_under(skill.name, before), _under(skill.name, contents)))
            _install(target, skill.name, contents, as_zip, kept)
        if shown := [name for name in kept if not Path(name).name.startswith((".", "__"))]:
            notes.append(f"{target} keeps what is no part of the export: {', '.join(shown)}.")
        paths.append(str(target))
        notes += adjusted + warnings(skill, training)
    notes += held_out_warnings(skills, [*splits.get("validation", ()), *splits.get("test", ())])
    notes += removals(place.starting_skills(), skills, place.removed_lines())
    notes += left_out_notes(place.root / "skills", place.task_file())
    if not proof or proof.verdict != "proven":
        notes.insert(0, "It is not proven that these skills help.")
    return Exported(
        paths=paths,
        backups=backups,
        diff="\n".join(changes),
        verdict=proof.verdict if proof else "untested",
        summary=describe(proof) if proof else [why_untested(place, skills)],
        warnings=notes,
    )


def load_skills(path: str | Path | None = None, *, task: str | None = None) -> str:
    """System prompt text from a workspace or from exported skills.

    Given a `task`, a collection too large for one prompt is narrowed as it was in validation.
    """
    folder = locate(path)
    workspace = Workspace(folder) if (folder / FILE_NAME).is_file() else None
    skills = workspace.skills() if workspace else named_skills(folder)
    settings = workspace.settings() if workspace else Settings()
    if task is not None and len(skills) > 1 and len(skills.prompt) > settings.skill_budget:
        skills = Retriever(skills, settings.skill_budget, settings.retrieval).choose(task)
    return skills.prompt


def _under(folder: str, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{path}": data for path, data in contents.items()}


def _folder(to: str | Path, user: bool) -> Path:
    if to in CLIENT_FOLDERS:
        project, home = CLIENT_FOLDERS[str(to)]
        return (Path.home() / home if user else Path(project)) / "skills"
    if user:
        raise InputError(f"--user goes with a client: {', '.join(CLIENT_FOLDERS)}.")
    return Path(to).expanduser()


def _provenance(version: str, proof: Proof | None) -> dict[str, str]:
    fields = {"version": version, "verdict": proof.verdict if proof else "untested"}
    if proof:
        fields["test"] = f"{proof.baseline:.3f} to {proof.final:.3f} on {proof.n} tasks"
        fields["gain-interval"] = "{:+.3f} to {:+.3f}".format(*proof.interval)
    return {f"wikiskill-{name}": value for name, value in fields.items()}


def _existing(target: Path, name: str, kept: Sequence[str]) -> dict[str, bytes]:
    if target.is_dir():
        files = {f.relative_to(target).as_posix(): f for f in target.rglob("*") if f.is_file()}
        if files and SKILL_FILE.lower() not in map(str.lower, files):
            raise InputError(
                f"{target} exists and is not a skill. Move it, or choose another --to."
            )
        files = list_folder(target).files
        return {path: read_file(file) for path, file in files.items() if path not in kept}
    if zipfile.is_zipfile(target):
        with zipfile.ZipFile(target) as archive:
            return {
                entry.filename.removeprefix(f"{name}/"): _unzipped(archive, entry)
                for entry in archive.infolist()
            }
    return {target.name: target.read_bytes()} if target.exists() else {}


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    data = archive.read(entry)
    has_run_bit = entry.external_attr >> 16 & stat.S_IXUSR
    return Executable(data) if has_run_bit and not is_program(data) else data


def _zip(file: Path, contents: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for path, data in contents.items():
            entry = zipfile.ZipInfo(path, time.localtime()[:6])
            entry.external_attr = (stat.S_IFREG | (0o755 if is_program(data) else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def _back_up(target: Path, workspace: Workspace) -> Path:
    """Outside the client's folder, where a copy would be loaded as a second skill."""
    (backups := workspace.private / "backups").mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=backups)) / target.name
    if target.is_dir():
        shutil.copytree(target, copy, symlinks=True)
    else:
        shutil.copy2(target, copy)
    return copy


def _install(
    target: Path, name: str, contents: Mapping[str, bytes], as_zip: bool, kept: Sequence[str]
) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".wikiskill-", dir=target.parent) as staging:
        staged = Path(staging) / "new"
        if as_zip:
            _zip(staged, _under(name, contents))
        else:
            write_files(staged, contents)
            carry_over(kept, target, staged)
        if target.exists() or target.is_symlink():
            target.rename(Path(staging) / "old")
        staged.rename(target)
