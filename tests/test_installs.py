import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, cli_json, flags, git

import wikiskill


@pytest.fixture
def checkout():
    listed = git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for name in filter(lambda name: (ROOT / name).exists(), listed):
        Path("checkout", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("checkout", name))
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        git("checkout", *command)
    return Path("checkout").absolute()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git", "lowest versions"])
def test_an_installed_copy_runs_outside_the_checkout(checkout, job, source):
    uv, package = [sys.executable, "-m", "uv"], f"git+{checkout.as_uri()}"
    if source == "wheel":
        run(*uv, "build", "-q", "-o", "dist", checkout)
        [package] = Path("dist").glob("*.whl")
    run(*uv, "venv", "-q", "--python", sys.executable, "env")
    if source == "lowest versions":
        lowest = ["--resolution", "lowest-direct", "-r", checkout / "pyproject.toml"]
        run(*uv, "pip", "install", "-q", "--python", "env", *lowest)
    run(*uv, "pip", "install", "-q", "--python", "env", package)
    shutil.rmtree(checkout)

    assert (
        json.loads(run("env/bin/wikiskill", "evolve", *flags(job), "--json"))["test"]["final"] == 1
    )
    assert "29 test" in run("env/bin/wikiskill", "init", "demo", "--benchmark", "demo")
    run("env/bin/wikiskill", "report")
    run("env/bin/wikiskill", "import", "--help")
    run("env/bin/wikiskill", "export", "--to", "out")
    run(Path(sys.executable).with_name("agentskills"), "validate", "out/routing")


def test_the_demo_leaves_a_checkout_clean(checkout, server, monkeypatch):
    monkeypatch.chdir(checkout)
    wikiskill.evolve(benchmark="demo", model="openai:m", base_url=server.url, iterations=1)
    assert Path("workspace/wiki/index.md").exists()
    assert git(".", "status", "--porcelain") + git("workspace", "status", "--porcelain") == ""


def test_one_iteration_on_the_real_small_model():
    pytest.importorskip("xllamacpp")
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    result = cli_json(
        "evolve", "--benchmark", "demo", "--model", model, "--limit", 6, "--iterations", 1
    )

    assert result["iterations"][0]["verdict"] in ("accepted", "rejected")
    assert result["usage"]["output_tokens"] > 0
    assert "failed in iteration 1, mostly as" in Path("workspace/wiki/index.md").read_text()


def test_help_imports_nothing_heavy():
    code = (
        "import sys, wikiskill.cli; print(*{'pydantic', 'langchain_core', 'git', 'rich'} & "
        "set(sys.modules))"
    )
    assert run(sys.executable, "-c", code, env=os.environ).strip() == ""


def test_the_public_names_exist():
    assert all(callable(getattr(wikiskill, name)) for name in wikiskill.__all__)
