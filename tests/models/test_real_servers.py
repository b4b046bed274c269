"""Real Ollama and llama.cpp servers. `make test-servers` runs these, with no network."""

import contextlib
import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from conftest import write, write_csv
from scripted import tickets

import wikiskill
from wikiskill.api.standalone import lone_model
from wikiskill.core.errors import OverflowedError, WikiskillError
from wikiskill.models.messages import user
from wikiskill.util.concurrency import block

WEIGHTS = os.environ.get("WIKISKILL_SERVED_WEIGHTS")
pytestmark = pytest.mark.skipif(not WEIGHTS, reason="run by `make test-servers`")
CONTEXT = 4096
PIXEL = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQ"
    "GAhKmMIQAAAABJRU5ErkJggg=="
)


@contextlib.contextmanager
def serving(command, health):
    with Path("server.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        for _ in range(300):
            with contextlib.suppress(OSError), urllib.request.urlopen(health):
                break
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(params=["ollama", "llama.cpp"])
def role(request, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, limits = f"http://127.0.0.1:{port}", {"context": CONTEXT, "max_tokens": 200}
    if request.param == "ollama":
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{port}")
        with serving(["ollama", "serve"], url):
            write("Modelfile", f"FROM {WEIGHTS}\nPARAMETER num_thread 2")
            subprocess.run(["ollama", "create", "tiny"], check=True, capture_output=True)
            yield {"spec": "ollama:tiny", "reasoning": False} | limits
    else:
        command = ["llama-server", "-m", WEIGHTS, "--port", str(port), "-c", str(CONTEXT)]
        with serving([*command, "--jinja", "-t", "2"], f"{url}/health"):
            yield {"spec": "openai:tiny", "base_url": f"{url}/v1"} | limits


def ask(role, message):
    async def asking():
        model = lone_model(role, None)
        try:
            return await model.ask([message])
        finally:
            await model.aclose()

    return block(asking())


def test_a_whole_iteration(role):
    tasks = write_csv("tickets.csv", tickets(12))
    result = wikiskill.evolve(tasks=tasks, model=role, iterations=1, concurrency=1, exhaustive=True)
    assert len(result.iterations) == 1
    assert result.iterations[0].verdict in ("accepted", "rejected")
    assert result.usage.input_tokens > 0
    assert result.test.n == 3


def test_a_long_prompt_is_an_overflow_and_is_not_cut_in_silence(role):
    with pytest.raises(OverflowedError):
        ask(role, user(" ".join(f"x{n}" for n in range(CONTEXT // 2))))


def test_an_image_is_refused_by_a_model_that_takes_none(role):
    with pytest.raises(WikiskillError, match=r"model (that )?takes"):
        ask(role, user("What is this?") | {"images": [PIXEL]})
