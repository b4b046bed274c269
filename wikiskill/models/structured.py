"""Ask for JSON under a schema. A bad reply goes back to the model with its error."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from wikiskill.core.errors import OverflowedError, ReplyError
from wikiskill.core.schema import Schema, checked
from wikiskill.models.messages import user
from wikiskill.models.model import Model
from wikiskill.util.json_text import find_json, to_json
from wikiskill.util.text import clip

Value = TypeVar("Value")
TRIES = 3


async def ask_json(
    model: Model,
    prompt: str,
    schema: Schema,
    accept: Callable[[Any], Value],
    max_tokens: int = 200,
) -> Value:
    """`accept` may raise ReplyError too. `max_tokens` binds a small model only."""
    if not model.spec.startswith("local:"):  # Only there is the schema sure to be enforced.
        prompt += f"\n\nReply with one JSON object under this schema:\n{to_json(schema)}"
    messages = [user(prompt)]
    for _ in range(TRIES):
        reply = await model.ask(
            messages, schema=schema, max_tokens=max_tokens if model.small else None
        )
        if reply.failure:
            raise ReplyError(reply.failure)
        try:
            return accept(checked(find_json(reply.text), schema))
        except (ValueError, ReplyError) as error:
            problem = str(error)
        shown = {"role": "assistant", "content": clip(reply.text, model.prompt_chars // 8)}
        messages = [messages[0], shown, user(f"Error: {problem}\nSend the corrected JSON, whole.")]
    raise ReplyError(problem)


async def within_context(model: Model, work: Callable[[int], Awaitable[Value]]) -> Value:
    """Give `work` the characters it may use, and fewer if the server says they do not fit."""
    max_chars = model.prompt_chars
    while True:
        try:
            return await work(max_chars)
        except OverflowedError as error:
            max_chars //= 2
            if max_chars < 2000:
                raise OverflowedError(
                    f"{model.spec} cannot hold even a short prompt ({error}). "
                    "Give the server a larger context, then repeat the command."
                ) from None
