import json
import re
import signal
from pathlib import Path

import jsonschema
from conftest import ROOT, assert_valid_skill, cli, cli_json, data, start, verdicts, write
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from scripted import create, prompt_of

import wikiskill
from wikiskill.core.schema import Call
from wikiskill.core.task import Task
from wikiskill.environments.toolbox import Toolbox
from wikiskill.research.policy import warehouse_reply
from wikiskill.skills.skill import SCHEMA_FILE
from wikiskill.state.history import History
from wikiskill.state.store import STATE_LIMIT, compact, merge_patch
from wikiskill.suites.worlds.warehouse import Warehouse
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block

WAREHOUSE = ROOT / "benchmarks/skills/warehouse"
SCHEMA = json.loads((WAREHOUSE / SCHEMA_FILE).read_text())


def worker(body):
    return warehouse_reply(body["messages"][-1]["content"])


def step(action, reasoning="", **patch):
    return json.dumps({"reasoning": reasoning, "state_patch": patch, "action": action})


def play(server, replies, **options):
    queue = iter(replies)
    server.agent = lambda body: next(queue)
    return wikiskill.run("Do it.", model="openai:m", base_url=server.url, **options)


def look(place: str):
    """Look at a place."""
    if place == "void":
        raise ValueError("nothing there")
    return f"The {place} code is {len(place)}."


def test_the_rfc_cases_pass():
    cases = json.loads((data("rfc7396") / "cases.json").read_text())
    assert len(cases) == 17
    assert [merge_patch(c["original"], c["patch"]) for c in cases] == [c["result"] for c in cases]


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.just("x" * 9000),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["stock", "a", "b"]), inner)
    ),
    max_leaves=4,
)
PATCHES = VALUES | st.fixed_dictionaries(
    {"stock": VALUES | st.dictionaries(st.sampled_from("abc"), VALUES)}
)
ACTIONS = st.sampled_from(["look hall", "look void", "nonsense", 3])
REPLIES = st.text(min_size=1).map("x{}".format) | st.fixed_dictionaries(
    {"state_patch": PATCHES, "action": ACTIONS}
).map(json.dumps)


@given(st.lists(REPLIES, min_size=1, max_size=8))
def test_no_replies_can_store_an_invalid_state(replies):
    with fresh_folder() as folder:
        episode = wikiskill.run(
            "Go.",
            model=FakeListChatModel(responses=replies),
            tools=[look],
            skill=WAREHOUSE,
            save=folder,
            max_steps=6,
        )
        states = list(History(folder / "history.jsonl").states())
    assert states[-1] == episode.state
    for state in states:
        jsonschema.validate(state, SCHEMA)
        assert len(compact(state)) <= STATE_LIMIT


def test_bad_patches_are_retried_with_the_error_and_counted(server):
    replies = [
        step("look a", stock=None),
        step("look a", stock={"a": 1}),
        '{"action": ',
        step("finish done", stock={"a": "b"}),
    ]
    episode = play(server, replies, tools=[look], skill=WAREHOUSE)

    assert episode.faults == {"lost_key": 1, "wrong_type": 1, "broken_json": 1}
    assert episode.answer == "done"
    assert episode.state == {"stock": {"a": "b"}}
    assert "'stock' is a required property" in prompt_of(server.requests[1])
    reply_schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert list(reply_schema["properties"]["state_patch"]["properties"]) == ["stock"]


def test_residual_state_heads_the_prompt_and_reasoning_never_returns(server):
    replies = [
        step("look hall", "SECRET THOUGHT", goal="Find it"),
        step("look void", milestones=["false"]),
        step("finish x"),
    ]
    episode = play(server, replies, tools=[look], save="saved")

    assert server.requests[1]["messages"][1]["content"].startswith(
        '<residual_state>\ngoal: "Find it"'
    )
    assert "SECRET THOUGHT" not in "".join(map(prompt_of, server.requests))
    assert "SECRET THOUGHT" in Path("saved/history.jsonl").read_text()
    assert episode.state["milestones"] == []
    play(server, [step("finish y")], state=episode.state)
    assert "Find it" in prompt_of(server.requests[-1])


def test_recall_finds_an_old_observation_within_a_bound(server):
    detours = [step(f"look room{n}") for n in range(40)]
    play(
        server,
        [step("look cellar"), *detours, step("recall cellar code"), step("finish 6")],
        tools=[look],
    )

    assert "cellar" not in prompt_of(server.requests[-2])
    assert "Step 1: The cellar code is 6." in prompt_of(server.requests[-1])
    assert prompt_of(server.requests[-1]).count("Step ") == 5


def test_a_world_allows_its_horizon_in_actions_and_recalls_are_free(server):
    world = Toolbox("A hall.", [look])
    world.horizon = 3
    episode = play(server, [step("recall hall"), *[step("look hall")] * 9], tools=world)
    assert episode.steps == 4
    assert episode.failure == "the limit of 3 steps was reached"


def test_a_run_killed_at_step_100_ends_in_the_same_state(server):
    write(
        "world.py",
        "from wikiskill import Task\nfrom wikiskill.suites.worlds.warehouse import "
        "Warehouse\nworld = Warehouse(Task(id='', input='', data={'steps': 200}))",
    )
    server.agent = worker
    command = [
        "run",
        "Work.",
        "--model",
        "openai:m",
        "--base-url",
        server.url,
        "--skill",
        WAREHOUSE,
        "--tools",
        "world.py:world",
    ]
    clean = cli_json(*command)

    server.fault = lambda body: len(server.requests) == 301 and process.kill()
    process = start(*command, "--save", "saved")
    process.communicate()
    with Path("saved/history.jsonl").open("a") as history:
        history.write('{"event": "int')
    resumed = cli_json(*command, "--save", "saved")

    assert process.returncode == -signal.SIGKILL
    assert resumed["state"] == clean["state"]
    assert resumed["steps"] == 200
    assert resumed["usage"]["calls"] == 100
    world = Warehouse(Task(id="", input="", data={"steps": 200}))

    async def replay():
        await world.reset()
        for event in History(Path("saved/history.jsonl")).events():
            if event["event"] == "intent":
                await world.step(Call(**event["action"]))
        return await world.grade("")

    assert block(replay()).score == 1
    assert resumed["state"]["stock"] == world.stock != {}


def test_an_action_with_an_unknown_outcome_is_reported_not_repeated(server):
    write(
        "tools.py",
        "import os\ndef pay(amount: int):\n    'Pay.'\n    open('paid', "
        "'a').write(str(amount))\n    os._exit(9)\nTOOLS = [pay]",
    )
    server.agent = lambda body: (
        step("finish stop") if "unknown" in prompt_of(body) else step("pay 5", goal="paid")
    )
    command = [
        "run",
        "Pay.",
        "--model",
        "openai:m",
        "--base-url",
        server.url,
        "--tools",
        "tools.py:TOOLS",
        "--save",
        "s",
    ]
    start(*command).communicate()
    resumed = cli_json(*command)

    assert Path("paid").read_text() == "5"
    assert resumed["state"]["goal"] == ""
    assert len(resumed["unknown"]) == 1
    assert "another task" in cli("run", "Other.", *command[2:], code=2).stderr


def long_job():
    tasks = [Task(id=str(n), input="Work.", data={"seed": n, "steps": 30}) for n in range(3)]
    return {"tasks": tasks, "agent": "state", "environment": "warehouse", "iterations": 1}


def test_evolve_accepts_a_schema_edit_that_repairs_a_long_task(evolve, server):
    cramped = json.loads(json.dumps(SCHEMA))
    cramped["properties"]["stock"]["maxProperties"] = 1
    write("warehouse/SKILL.md", "Track the stock.")
    write(f"warehouse/{SCHEMA_FILE}", json.dumps(cramped))
    server.agent = worker

    def proposer(body):
        schema = json.dumps(SCHEMA) if body["messages"][2:] else '{"type": "nonsense"}'
        return create(
            "Track the stock.", name="warehouse", files=[{"path": SCHEMA_FILE, "content": schema}]
        )

    server.proposer = proposer
    result = evolve(skill="warehouse", **long_job())

    assert verdicts(result) == ["accepted"]
    assert result.test.baseline == 0
    assert result.test.final == 1
    assert "too many properties" in prompt_of(server.seen("curator")[0])
    cli("export", "--to", "out")
    assert_valid_skill("out/warehouse")
    assert json.loads(Path("out/warehouse", SCHEMA_FILE).read_text()) == SCHEMA


def test_provisional_rules_are_bounded_and_reach_the_wiki_only_as_evidence(evolve, server):
    def agent(body):
        if "were refused" in prompt_of(body):
            return json.dumps({"rule": f"PROVISIONAL {len(server.requests)}"})
        return step("ship ghost shelf_0")

    server.agent = agent
    evolve(adapt=True, **long_job())

    assert (
        max(len(re.findall("- PROVISIONAL", prompt_of(body))) for body in server.seen("agent")) == 5
    )
    assert "Provisional rules: PROVISIONAL" in prompt_of(server.seen("curator")[0])
    assert wikiskill.load_skills() == ""
