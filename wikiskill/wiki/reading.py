"""The proposer's view of the workspace: wiki/, raw/ and skills/, and nothing else."""

import re
from collections.abc import Sequence

from wikiskill.core.errors import ReplyError
from wikiskill.core.trace import Trace
from wikiskill.util.bm25 import BM25, words
from wikiskill.util.text import clip, one_line
from wikiskill.wiki.pages import Wiki


def read_file(wiki: Wiki, path: str, traces: Sequence[Trace], limit: int) -> str:
    wanted = re.sub(r"^(?:\./|\.\./\.\./(?=raw/))", "", path.strip())
    if trace := _trace_at(wiki, wanted, traces):
        return trace.render(limit)
    if wanted.startswith("patterns/"):
        wanted = f"wiki/{wanted}"
    try:
        if (names := wiki.workspace.listing(wanted)) is not None:
            return clip("\n".join(names), limit) or "(empty)"
        if wiki.workspace.exists(wanted):
            return clip(wiki.read(wanted), limit)
    except PermissionError:
        raise ReplyError("Only wiki/, raw/ and skills/ can be read.") from None
    except (OSError, ValueError):
        pass
    raise ReplyError(f"There is no file {one_line(path, 100)}. Read a folder to list it.")


def _trace_at(wiki: Wiki, path: str, traces: Sequence[Trace]) -> Trace | None:
    """Models name a trace by its file, its id or its task."""
    match = re.fullmatch(r"(?:raw/)?traces/(.+?)(?:\.json|\.md)?", path)
    if not match:
        return None
    for trace in traces:
        if match[1] in (trace.id, trace.task):
            return trace
    return wiki.workspace.trace(match[1]) if re.fullmatch(r"[\w-]{1,99}", match[1]) else None


def search(wiki: Wiki, query: str, count: int = 8) -> str:
    """The best passages of the whole wiki, archive included."""
    passages = [
        (path, passage)
        for path, text in wiki.pages().items()
        for passage in re.split(r"\n(?=## Iteration |- )", text.partition("\n## Traces\n")[0])
    ]
    best = BM25(passage for _, passage in passages).top(query, count)
    return (
        "\n".join(f"{passages[i][0]}: {_excerpt(passages[i][1], query)}" for i in best)
        or "No match."
    )


def _excerpt(passage: str, query: str) -> str:
    places = [place for word in words(query) if (place := passage.casefold().find(word)) >= 0]
    return one_line(passage[max(min(places, default=0) - 80, 0) :], 300)
