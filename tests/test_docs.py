"""The manual is true: its references are current, and its examples run.

The guides' `sh` and `python` blocks run in order, with the scripted server as the endpoint.
"""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import references
import scripted
import stand_ins
from conftest import ROOT, all_text, cli, cli_json, write, write_csv
from scripted import calling, prompt_of, tickets

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), ROOT / "workspace/LAYOUT.md"]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```$")
EXTENDING = ROOT / "docs/extending.md"
GUIDES = [page for page in PAGES[1:] if BLOCK.search(page.read_text()) and page != EXTENDING]
EXAMPLES = sorted(ROOT.glob("examples/*.py"))
ENDPOINT = "http://localhost:8000/v1"


def any_agent(body):
    prompt = prompt_of(body)
    if "Rubric:" in prompt:
        return json.dumps({"feedback": "Fine.", "score": 1})
    if "state_patch" in prompt:
        return json.dumps({"state_patch": {}, "action": "finish done"})
    return scripted.agent(body)


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_examples_run(page, server):
    if "--agent tools" in page.read_text() and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    server.agent = any_agent
    write_csv("tickets.csv", tickets(20))
    write("skills/routing/SKILL.md", "Route tickets.")
    chats = [
        {
            "messages": [
                {"role": "user", "content": row["text"]},
                {"role": "assistant", "content": "sales"},
            ],
            "correction": row["label"],
        }
        for row in tickets(20)
    ]
    write("logs/chats.json", json.dumps(chats))
    for client in stand_ins.STAND_INS:
        stand_ins.install(client)
    path = os.pathsep.join(
        [str(Path("bin").absolute()), str(Path(sys.executable).parent), os.defpath]
    )

    for language, code in BLOCK.findall(page.read_text()):
        code = code.replace(ENDPOINT, server.url)
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, code + done.stderr


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


@pytest.mark.parametrize("name", references.PAGES)
def test_a_reference_page_is_current(name):
    assert (ROOT / "docs" / name).read_text() == references.PAGES[name](), "Run `make docs`."


def test_the_architecture_page_lists_the_layers_in_their_order():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    [contract] = project["tool"]["importlinter"]["contracts"]
    section = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"(?m)^\| (`[^|]*) \|", section)
    assert [" | ".join(re.findall(r"\w+", cell)) for cell in cells] == contract["layers"]


def test_the_architecture_page_names_only_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/]*\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert paths
    for path in paths:
        assert (ROOT / "wikiskill" / path).exists() or (ROOT / path).exists(), path


@pytest.mark.parametrize("page", ["tutorial", "tasks", "budgets"])
def test_outputs_that_need_no_model_are_the_real_ones(page):
    shutil.copy(ROOT / "benchmarks/demo-tickets.csv", "tickets.csv")
    text = (ROOT / f"docs/{page}.md").read_text()
    shown = re.findall(r"(?m)^\$ wikiskill (init .*|.* --dry-run)\n((?:[^$`].*\n)+)", text)
    assert shown
    for command, output in shown:
        printed = cli(*shlex.split(command)).stdout
        # Prices move with the genai-prices package.
        assert re.sub(r"\$[\d.]+", "", printed) == re.sub(r"\$[\d.]+", "", output)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_the_guide_shows_an_example_as_it_is(example):
    assert ("python", example.read_text()) in BLOCK.findall(EXTENDING.read_text())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_imports_only_documented_names(example):
    documented = re.findall(r"(?m)^### `(.*)`$", (ROOT / "docs/api.md").read_text())
    imported = []
    for node in ast.walk(ast.parse(example.read_text())):
        if isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
    ours = {name for name in imported if name.split(".")[0] not in sys.stdlib_module_names}
    assert ours
    assert ours <= set(documented)


@pytest.fixture
def run_example(server):
    """Runs the guide's own command for one example, and returns its JSON."""
    shutil.copytree(ROOT / "examples", "examples")
    write_csv("tickets.csv", tickets())

    def run(name):
        blocks = BLOCK.findall(EXTENDING.read_text())
        [command] = [code for language, code in blocks if language == "sh" and name in code]
        words = shlex.split(command.replace("\\\n", "").replace(ENDPOINT, server.url))
        return cli_json(*words[1:])

    return run


def test_the_example_grader_gives_partial_credit(run_example, server):
    server.agent = lambda body: f"It goes to {scripted.agent(body)}."
    result = run_example("concise_grader.py")
    assert (result["test"]["baseline"], result["test"]["final"]) == (0.125, 0.5)
    assert "Right, but reply with only 'billing'." in all_text("graded/raw")


def test_the_example_agent_learns_rules(run_example, server):
    server.proposer = lambda body: scripted.create("\n".join(map(scripted.rule, scripted.DESKS)))
    result = run_example("rule_agent.py")
    assert (result["test"]["baseline"], result["test"]["final"]) == (0, 1)
    assert "fits T-10" in prompt_of(server.seen("curator")[0])


def test_the_example_environment_refuses_and_then_assigns(run_example, server):
    def hasty_agent(body):
        latest = body["messages"][-1]["content"]
        if "Open the ticket first." in latest:
            return calling("open_ticket")
        return calling("assign", desk=scripted.agent(body))

    server.agent = hasty_agent
    result = run_example("inbox_environment.py")
    assert (result["test"]["baseline"], result["test"]["final"]) == (0.25, 1)
    assert "Error: Open the ticket first." in all_text("inbox/raw")


def test_the_example_strategy_learns_with_no_optimizer(run_example, server):
    def imitating_agent(body):
        topic = body["messages"][-1]["content"].split()[-1]
        correction = re.search(rf"{topic}', answer (\w+)", prompt_of(body))
        return correction[1] if correction else "billing"

    server.agent = imitating_agent
    result = run_example("corrections_strategy.py")
    assert [iteration["verdict"] for iteration in result["iterations"]] == ["accepted"] * 3
    assert (result["test"]["baseline"], result["test"]["final"]) == (0.25, 1)
    assert server.seen("agent") == server.requests
