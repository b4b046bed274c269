"""A commit's message, rewritten as the request that came before the change."""

from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import obj, string
from wikiskill.drafting.history import Commit
from wikiskill.models.model import Model
from wikiskill.models.structured import ask_json, within_context
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip, fold

TELLING_CHARS = 20


async def as_request(commit: Commit, model: Model) -> str:
    """Raises ReplyError if the model keeps quoting the fix."""
    change, tests = (
        Redactor()(commit.diff(paths).decode(errors="replace"))
        for paths in (commit.code, commit.tests)
    )
    added = [fold(line[1:]) for line in change.splitlines() if line.startswith("+")]
    # A new function's signature is the interface, which a request has to give.
    bodies = [line for line in added if not line.startswith(("def ", "class ", "++", ">>>"))]
    telling = [line for line in bodies if len(line) >= TELLING_CHARS and set(line) & set("=([")]

    def accept(reply: dict[str, Any]) -> str:
        request: str = reply["request"].strip()
        if quoted := [line for line in telling if line in fold(request)]:
            raise ReplyError(f"That quotes the fix: {quoted[0]!r}. Describe the behaviour instead.")
        return request

    async def ask(max_chars: int) -> str:
        prompt = Prompts().render(
            "draft/request",
            message=clip(commit.message, max_chars // 8),
            change=clip(change, max_chars // 3),
            tests=clip(tests, max_chars // 3),
        )
        return await ask_json(model, prompt, obj(request=string(minLength=10)), accept, 400)

    return await within_context(model, ask)
