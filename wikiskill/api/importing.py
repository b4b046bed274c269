"""Past conversations, brought into a workspace."""

from collections.abc import Sequence
from pathlib import Path

from wikiskill.api.preparation import Preparation
from wikiskill.core.record import Record
from wikiskill.core.settings import Settings
from wikiskill.core.trace import Trace
from wikiskill.transcripts.reader import read_logs
from wikiskill.util.text import plural
from wikiskill.workspace import logs
from wikiskill.workspace.layout import Workspace, locate


class Imported(Record):
    """What `import` prints with `--json`."""

    traces: list[str]
    """The new ones."""
    rated: list[str]
    """Known ones whose rating is new."""
    skipped: list[str]
    notes: list[str]


def import_logs(place: Path | None, paths: Sequence[Path], scales: Sequence[str] = ()) -> Imported:
    """It makes the workspace if need be, since logs may be all that a user has so far."""
    workspace = Workspace(locate(place))
    workspace.check_place()
    found = read_logs(paths, scales)
    with workspace.locked():
        if not workspace.exists:
            Preparation(workspace, Settings(), {}, {}).commit()
        stored = logs.imported(workspace) + logs.imported(workspace, logs.WITHHELD)
        known = {trace.id: trace for trace in stored}
        new = [trace for trace in found.traces.values() if trace.id not in known]
        again = [_merged(known[name], found.traces[name]) for name in found.traces if name in known]
        rated = [trace for trace in again if trace != known[trace.id]]
        subject = f"Import {plural(len(new), 'transcript')}"
        if rated:
            subject += f" and {plural(len(rated), 'rating')}"
        workspace.commit(logs.placing(workspace, workspace.splits(), new + rated), subject)
    return Imported(
        traces=[trace.id for trace in new],
        rated=[trace.id for trace in rated],
        skipped=found.problems,
        notes=found.notes,
    )


def _merged(old: Trace, new: Trace) -> Trace:
    """The worst rating stays the score, and nothing that was said is lost."""
    scores = [score for score in (old.score, new.score) if score is not None]
    said = [*old.feedback.splitlines(), *new.feedback.splitlines()]
    feedback = old.feedback if new.feedback in old.feedback else "\n".join(dict.fromkeys(said))
    return old.model_copy(update={"score": min(scores, default=None), "feedback": feedback})
