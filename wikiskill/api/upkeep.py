"""Changes to a workspace between runs. Each is one commit."""

from collections.abc import Sequence
from pathlib import Path

from wikiskill.api.importing import import_logs
from wikiskill.core.errors import InputError
from wikiskill.core.history import Iteration, Veto
from wikiskill.core.record import Files
from wikiskill.evaluation.claims import current_proof
from wikiskill.learning import pruning
from wikiskill.report.readme import readme
from wikiskill.skills.authorship import removed_lines
from wikiskill.skills.skill import Skills
from wikiskill.system.terminal import for_stderr
from wikiskill.util.concurrency import block
from wikiskill.util.json_text import to_json
from wikiskill.util.redact import Redactor
from wikiskill.util.text import plural
from wikiskill.wiki.compaction import compacting
from wikiskill.wiki.hand_edits import keeping_hand_edits
from wikiskill.wiki.pages import Wiki
from wikiskill.wiki.steering import has_edit, veto_of
from wikiskill.workspace.layout import EFFECTS, VETOES, Workspace


def compact(place: Path | None) -> str:
    workspace = Workspace.open(place)
    with workspace.locked():
        files, message = compacting(Wiki(workspace), workspace.settings().wiki_budget)
        workspace.commit(keeping_hand_edits(workspace, files), message)
    return f"{message}." if files else "The wiki is compact already."


def prune(place: Path | None, apply: bool) -> pruning.Pruning:
    from wikiskill.api.running import opened

    workspace, progress = Workspace.open(place), for_stderr()
    if not len(workspace.skills()):
        raise InputError("There is no skill to prune. Run `wikiskill evolve` first.")

    async def measure() -> pruning.Pruning:
        async with opened(workspace, {}, progress, learns=False) as run:
            skills = workspace.skills()
            result, shortest, files = await pruning.prune(run.validator("validation"), skills)
            kept = {
                rule: e
                for rule, e in result.effects.items()
                if rule.partition("\n")[2] not in result.removed
            }
            effects = to_json({shortest.version: kept, skills.version: result.effects}, 1)
            run.recorder.commit({**files, EFFECTS: effects}, "Measure the effect of each rule")
            if apply and result.removed:
                title = (
                    f"Prune {plural(len(result.removed), 'rule')} (validation "
                    f"{result.score_after:.2f})"
                )
                workspace.commit(_switching(workspace, shortest, title), title)
            return result

    with progress:
        return block(measure())


def rollback(place: Path | None, number: int | None, because: str = "") -> str:
    """To the skills as iteration `number` left them; 0 is the start. Default: one back."""
    workspace = Workspace.open(place)
    with workspace.locked():
        workspace.adopt_edits()
        accepted = [i for i in workspace.iterations() if i.verdict == "accepted"]
        versions = {0: workspace.starting_skills()}
        versions |= {i.number: workspace.version(i.candidate) for i in accepted}
        now = workspace.skills()
        parents = [workspace.version(i.parent) for i in accepted]
        is_edited = now.version not in {known.version for known in [*versions.values(), *parents]}
        if number is None and is_edited and because.strip():
            raise InputError(
                "The skills were edited by hand last, so one step back would undo only that. Name "
                "the iteration to return to, or remove the rule by hand and say why in a `note`."
            )
        if number is None:
            target = _previous(workspace, accepted, list(versions.values()))
            name = "one version"
        elif number in versions:
            target = versions[number]
            name = f"to iteration {number}" if number else "to the start"
        else:
            choices = ", ".join(map(str, versions))
            raise InputError(
                f"Iteration {number} was not accepted. Choose from {choices} (0 is the start)."
            )
        if target.version == workspace.skills().version:
            return "The skills are at that version already."
        title = f"Roll back {name}"
        reason = Redactor()(because.strip())
        vetoes = workspace.appending(VETOES, *_undone(workspace, accepted, target, reason))
        files = {**_switching(workspace, target, title, reason), **vetoes}
        workspace.commit(files, f"{title}\n\n{reason}")
    lost = removed_lines([*_edits(workspace, accepted), (now, target)], target, len(accepted))
    return "\n".join([f"{title}: done.", *(f"A line of yours is gone. {line}" for line in lost)])


def _edits(workspace: Workspace, accepted: Sequence[Iteration]) -> list[tuple[Skills, Skills]]:
    return [(workspace.version(i.parent), workspace.version(i.candidate)) for i in accepted]


def _undone(
    workspace: Workspace, accepted: Sequence[Iteration], target: Skills, reason: str
) -> list[Veto]:
    now = workspace.skills()
    edits = [
        veto_of(i.number, workspace.version(i.parent), workspace.version(i.candidate), reason)
        for i in accepted
    ]
    return [edit for edit in edits if has_edit(now, edit) and not has_edit(target, edit)]


def _previous(
    workspace: Workspace, accepted: Sequence[Iteration], versions: list[Skills]
) -> Skills:
    """`versions` are the start, and then what each accepted iteration made."""
    earlier = {}
    parents = [workspace.version(iteration.parent) for iteration in accepted]
    # A hand edit that was built on goes back to the last accepted version before it.
    for parent, before in zip(parents, versions, strict=False):
        earlier[parent.version] = before
    for made, parent in zip(versions, [versions[0], *parents], strict=True):
        earlier[made.version] = parent
    vetoes = workspace.records(VETOES, Veto)
    allowed = [made for made in versions[1:] if not any(has_edit(made, veto) for veto in vetoes)]
    return earlier.get(workspace.skills().version, [versions[0], *allowed][-1])


def _switching(workspace: Workspace, skills: Skills, title: str, reason: str = "") -> Files:
    proof = current_proof(workspace, skills)
    entry = Wiki(workspace).logging(title, f"The skills are now version {skills.version}. {reason}")
    return {
        **workspace.installing(skills),
        **entry,
        **readme(workspace.iterations(), skills, proof),
    }


def import_transcripts(place: Path | None, paths: Sequence[Path]) -> tuple[list[str], list[str]]:
    """The new traces, and the files that were skipped, each with its reason."""
    found = import_logs(place, paths)
    return found.traces, found.skipped
