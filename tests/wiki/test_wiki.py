import json
import re
from pathlib import Path

import pytest
from conftest import all_text, cli, cli_json, git
from scripted import calling, create, finish, iteration_of, prompt_of


@pytest.fixture
def growing(server):
    def curator(body):
        n = len(server.seen("curator"))
        words = " ".join(f"cause{n}x{k}" for k in range(30))
        pages = [{"name": f"p{n}-{twin}", "content": f"# P\n\n{words}"} for twin in "ab"]
        return json.dumps(
            {"create_patterns": pages, "update_index": "", "append_log": f"Note {n}."}
        )

    server.curator = curator
    server.proposer = lambda body: create(f"Idea{iteration_of(body)}x.")


def test_compaction_is_one_revertible_commit_that_loses_nothing(evolve, growing):
    evolve(iterations=5)
    with Path("workspace/wikiskill.yaml").open("a") as settings:
        settings.write("wiki_budget: 4000\n")
    before = all_text("workspace/wiki")
    assert "merged 5 duplicates" in cli("compact").stdout

    after = all_text("workspace/wiki")
    status = cli_json("status")
    assert status["patterns"] == ["p5-a"]
    assert status["broken_links"] == []
    assert status["orphans"] == []
    kept = r"Idea\d+x|Note \d+|cause\d+x0|raw/traces/[\w-]+"
    assert {"Idea1x", "Note 1", "cause1x0"} <= set(re.findall(kept, before))
    assert set(re.findall(kept, after)) == set(re.findall(kept, before))
    assert "compact already" in cli("compact").stdout
    git("workspace", "revert", "--no-edit", "HEAD")
    assert all_text("workspace/wiki") == before


def test_a_growing_wiki_compacts_itself_and_search_reaches_the_archive(evolve, server, growing):
    evolve(iterations=8, wiki_budget=4000)
    assert "Compact the wiki" in git("workspace", "log", "--format=%s")
    server.proposer = lambda b: (
        finish(action="no_action") if b["messages"][2:] else calling("search", query="cause1x3")
    )
    evolve(iterations=9)

    last = server.seen("proposer")[-1]
    assert "wiki/archive/p1-a.md" in last["messages"][-1]["content"]
    assert all(f"Idea{n}x" in prompt_of(last) for n in range(1, 9))
    assert cli_json("status")["broken_links"] == []
