import json
import re
from pathlib import Path

import pytest
import scripted
from conftest import all_text, cli, cli_json, git, verdicts, write
from scripted import BROAD, DESKS, append, calling, create, finish, iteration_of, prompt_of, rule

import wikiskill
from wikiskill.agents.retrieval import Retriever
from wikiskill.skills.skill import Skill, Skills


def test_why_traces_a_rule_to_its_failures(evolve):
    evolve()
    why = cli_json("why", "crash goes to")

    assert why["admitted"]["number"] == 2
    assert why["admitted"]["best_before"] == 0.25
    assert why["admitted"]["score"] == 0.5
    assert list(why["patterns"]) == ["wrong-desk"]
    assert {trace["score"] for trace in why["failures"]} == {0}
    assert {trace["answer"] for trace in why["failures"]} == {"billing"}
    assert BROAD in why["rejected"][0]["summary"]
    assert "Admitted in iteration 2" in cli("why", "crash").stdout
    assert "No rule" in cli("why", "zebra", code=2).stderr


def test_status_reports_broken_links_and_orphans(evolve):
    evolve(iterations=1)
    write("workspace/wiki/patterns/lonely.md", "See [this](gone.md).")
    status = cli_json("status")
    assert status["broken_links"] == ["wiki/patterns/lonely.md -> wiki/patterns/gone.md"]
    assert status["orphans"] == ["wiki/patterns/lonely.md"]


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


def test_two_edits_that_fail_alone_are_accepted_together(evolve, server):
    write("routing/SKILL.md", "Route tickets.")

    def agent(body):
        both = "- Half one." in prompt_of(body) and "- Half two." in prompt_of(body)
        return DESKS[body["messages"][-1]["content"].split()[-1]] if both else "billing"

    def proposer(body):
        near_misses = re.findall(r"Iteration (\d+):.*stepping stone\]", prompt_of(body))
        halves = [append("- Half one."), append("- Half two.")]
        if len(near_misses) < 2:
            return halves[len(near_misses)]
        return finish(action="combine", proposals=list(map(int, near_misses)))

    server.agent = agent
    server.proposer = proposer
    assert verdicts(evolve(skill="routing")) == ["rejected", "rejected", "accepted"]


def test_a_useless_rule_is_pruned_and_a_useful_one_stays(evolve):
    twice = f"{rule('login')}\n{rule('login')} Always."
    write("routing/SKILL.md", f"# Rules\n\n{rule('crash')}\n- Be polite.\n{twice}")
    evolve(skill="routing", iterations=0)
    offer = cli_json("compact", "--skills")

    assert offer["score_before"] == 0.75
    assert offer["score_after"] == 0.75
    assert "polite" in wikiskill.load_skills()
    assert cli_json("why", "polite")["effect"] == 0
    assert cli_json("why", "crash")["effect"] == 0.25
    cli("compact", "--skills", "--apply")
    assert wikiskill.load_skills() == f"# Rules\n\n{rule('crash')}\n{rule('login')}"
    assert cli_json("why", "crash")["effect"] == 0.25


@pytest.fixture
def library():
    for topic in DESKS:
        write(f"library/{topic}/SKILL.md", f"---\ndescription: For a {topic}.\n---\n{rule(topic)}")
    return {"skill": "library", "skill_budget": 40, "iterations": 0}


def test_past_the_budget_each_task_gets_its_own_skills(evolve, server, library):
    assert evolve(**library).validation.best == 1
    assert max(prompt_of(body).count("goes to") for body in server.requests) == 1
    assert wikiskill.load_skills(task="my parcel") == rule("parcel")


def test_a_description_can_be_evolved_so_that_a_skill_loads(evolve, server, library):
    write("library/parcel/SKILL.md", f"---\ndescription: Vague.\n---\n{rule('parcel')}")

    def agent(body):
        system, ticket, *rest = (message["content"] for message in body["messages"])
        if not rest and f"For a {ticket.split()[-1]}" in system:
            return calling("load_skill", name=ticket.split()[-1])
        return calling("finish", answer=scripted.route(prompt_of(body), ticket))

    server.agent = agent
    edit = {"op": "replace", "target": "Vague.", "content": "For a parcel."}
    server.proposer = lambda body: finish(action="patch", name="parcel", edits=[edit])
    result = evolve(**library | {"iterations": 1}, environment="documents", retrieval="load")
    assert result.validation.baseline == 0.75
    assert result.validation.best == 1


def test_embeddings_find_a_skill_that_shares_no_word():
    pytest.importorskip("onnxruntime")
    skills = Skills([Skill("a", "Cooking", "Boil pasta."), Skill("b", "Money", "Refund payments.")])
    assert Retriever(skills, 1, "embeddings").choose("I was charged twice").names == ["b"]
