"""The embedded model: llama.cpp inside this process, with no server to start and no key."""

import asyncio
import functools
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from wikiskill.core.errors import InputError, RunError
from wikiskill.models.base import Options, OwnChatModel
from wikiskill.models.faults import OVERFLOW, from_status, no_images
from wikiskill.models.messages import has_images
from wikiskill.models.providers.weights import gguf_file
from wikiskill.models.providers.wire import read_completion, request_body
from wikiskill.util.json_text import to_json

# One request at a time: parallel slots gain nothing on a CPU and lose the shared prefix.
_thread = ThreadPoolExecutor(1)


class LocalChat(OwnChatModel):
    """A chat model that runs GGUF weights in this process."""

    source: str
    context: int

    def load(self) -> None:
        _server(self.source, self.context)

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        if has_images(messages):
            raise no_images()
        body: dict[str, Any] = request_body(messages, options) | {"seed": options.seed}
        if options.choices:
            body["grammar"] = "root ::= " + " | ".join(map(to_json, options.choices))
        if options.lead_in:  # In the grammar, it would be spelled out in odd pieces, and slowly.
            body["messages"].append({"role": "assistant", "content": options.lead_in})
        server = _server(self.source, self.context)
        try:
            reply = await asyncio.wrap_future(_thread.submit(server.handle_chat_completions, body))
        except RuntimeError as error:
            reply = {"error": str(error)}
        if "choices" not in reply:
            text = to_json(reply)
            raise from_status(400, text) if OVERFLOW.search(text) else RunError(text[:400])
        if options.lead_in:
            message = reply["choices"][0]["message"]
            message["content"] = message["content"].removeprefix(options.lead_in)
        return read_completion(reply)


@functools.cache
def _server(source: str, context: int) -> Any:
    path: Path = gguf_file(source)
    # Threads that spin for long while they wait starve each other on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.n_ctx = context
    params.n_parallel = 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(cores or 1, 8)
    params.verbosity = 0
    # It always opens a loopback port; a key that nobody knows keeps other programs out.
    params.api_keys = [secrets.token_hex(16)]
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise InputError(f"Cannot load {path}: {error}. Check that the file is whole.") from None
