"""The guides' `sh` and `python` blocks run in order, with the scripted server as the endpoint."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import scripted
import settings_reference
import stand_ins
from conftest import ROOT, write, write_csv
from scripted import prompt_of, tickets

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```$")


def any_agent(body):
    prompt = prompt_of(body)
    if "Rubric:" in prompt:
        return json.dumps({"feedback": "Fine.", "score": 1})
    if "state_patch" in prompt:
        return json.dumps({"state_patch": {}, "action": "finish done"})
    return scripted.agent(body)


@pytest.mark.parametrize(
    "page", [p for p in PAGES[1:] if BLOCK.search(p.read_text())], ids=lambda p: p.stem
)
def test_a_guides_examples_run(page, server):
    if "--agent tools" in page.read_text() and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    server.agent = any_agent
    write_csv("tickets.csv", tickets(20))
    write("skills/routing/SKILL.md", "Route tickets.")
    write(
        "logs/chat.json",
        json.dumps([{"role": role, "content": "Hi"} for role in ("user", "assistant")]),
    )
    for client in stand_ins.STAND_INS:
        stand_ins.install(client)
    path = os.pathsep.join(
        [str(Path("bin").absolute()), str(Path(sys.executable).parent), os.defpath]
    )

    for language, code in BLOCK.findall(page.read_text()):
        code = code.replace("http://localhost:8000/v1", server.url)
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?ms)^```.*?^```$", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_reference.page()
