import pytest
import scripted
from conftest import write
from scripted import DESKS, calling, finish, prompt_of, rule

import wikiskill
from wikiskill.agents.retrieval import Retriever
from wikiskill.skills.skill import Skill, Skills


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
