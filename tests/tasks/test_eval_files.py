"""Other tools' eval files: what the agent is given, and what passes."""

import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
from attempts import EVALS, needs_sandbox, scores, traces
from conftest import cli, write, write_csv
from scripted import prompt_of

from wikiskill.tasks.formats.sql_dump import databases_in

NO_CONTENT = [{"role": "system"}, {"role": "user", "content": "Hi"}]
COUNTS = {
    "skill-creator/evals/evals.json": 10,
    "agentskills/evals/evals.json": 8,
    "skill-creator/evals/trigger-evals.json": 10,
    "plugin-eval/evals": 8,
    "promptfoo-tests.csv": 10,
    "promptfoo/promptfooconfig.yaml": 10,
    "openai-evals.jsonl": 10,
    "langsmith.jsonl": 10,
    "langsmith.csv": 10,
    "inspect/samples.jsonl": 10,
    "harbor": 3,
    "swe-bench/rows.jsonl": 8,
    "intercode/ctf/tasks.json": 8,
    "intercode/bash/tasks.json": 8,
    "intercode/sql/tasks.json": 8,
}


@pytest.fixture
def judged(server):
    """The judge passes an assertion that the response repeats."""

    def judge(body):
        prompt = prompt_of(body)
        assertion = re.search(r"Rubric: (.*)", prompt)[1]
        is_met = assertion in prompt.partition("<response>")[2]
        return json.dumps({"feedback": "Compared.", "score": int(is_met)})

    server.agent = judge
    return {"base_url": server.url}


def score_of(file, question, reply, **settings):
    found = traces(EVALS / file, lambda task, skills: reply, **settings).values()
    (trace,) = [trace for trace in found if question in trace.input]
    return round(trace.score, 2)


def files_and_text(task, skills, folder):
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return " ".join(sorted(str(name) for name in names if name.parts[0] != "skills"))


@pytest.mark.parametrize(("file", "count"), COUNTS.items())
def test_init_reads_each_sample_with_no_other_flag(file, count):
    said = cli("init", "workspace", "--tasks", EVALS / file).output
    sizes = re.search(r"Tasks: (\d+) train, (\d+) validation, (\d+) test", said).groups()
    assert sum(map(int, sizes)) == count


@pytest.mark.parametrize(
    ("file", "question", "right", "wrong", "share"),
    [
        ("promptfoo-tests.csv", "hexagon", "6", "6 sides", 0),
        ("promptfoo-tests.csv", "mixing", "GREEN", "teal", 0),
        ("promptfoo-tests.csv", "sodium", "Na", "Na or NA", 0.5),
        ("promptfoo-tests.csv", "gases", "Oxygen, nitrogen", "oxygen", 0),
        ("promptfoo-tests.csv", "rings", "Uranus", "uranus", 0),
        ("promptfoo-tests.csv", "an ant", '{"legs": 6}', "legs: 6", 0.5),
        ("promptfoo-tests.csv", "half past", "14:30", "30", 0),
        ("promptfoo-tests.csv", "floats", "Says that ice is less dense than water", "Air.", 0.5),
        ("promptfoo/promptfooconfig.yaml", "yearly fee", "The membership desk", "loans", 0.4),
        ("promptfoo/promptfooconfig.yaml", "of the toy library", "repairs", "Sorry, repairs", 0.5),
        ("promptfoo/promptfooconfig.yaml", "tile cutter", "Loans", "repairs", 0.5),
        ("openai-evals.jsonl", "mouse", "mice, I think", "The mice", 0),
        ("langsmith.jsonl", "five lanes", "30", "11", 0),
        ("langsmith.csv", "how many hours is it open", "14", "21", 0),
        ("inspect/samples.jsonl", "one half", "50%", "2", 0),
        ("inspect/samples.jsonl", "B) otter", "B", "A", 0),
        ("inspect/samples.jsonl", "are even", "C and A", "A", 0),
        ("intercode/ctf/tasks.json", "base64", "FLAG{quiet_pond}", "flag{pond}", 0),
        ("intercode/sql/tasks.json", "How many trees are", "select count(id) from tree", "x", 0),
    ],
)
def test_what_passes(judged, file, question, right, wrong, share):
    assert score_of(file, question, right, **judged) == 1
    assert score_of(file, question, wrong, workspace="second", **judged) == share


def test_a_skills_evals_score_the_share_of_expectations_met(judged):
    file = "skill-creator/evals/evals.json"
    assert score_of(file, "have run out", "The reply names leek", **judged) == 0.5


def test_the_judge_sees_a_file_that_the_agent_wrote(judged, server):
    def agent(task, skills, folder):
        (folder / "low.csv").write_text("leek,0")
        return "Done."

    traces(EVALS / "skill-creator/evals/evals.json", agent, **judged)
    prompts = [prompt_of(body) for body in server.requests]
    assert all("It wrote the file low.csv:\nleek,0" in prompt for prompt in prompts)
    assert not any("It wrote the file stock.csv" in prompt for prompt in prompts)


@pytest.mark.parametrize(
    ("file", "task", "names"),
    [
        ("skill-creator/evals/evals.json", "2", "evals/files/stock.csv stock.csv"),
        ("inspect/samples.jsonl", "6", "data/rain.csv"),
        ("inspect/samples.jsonl", "7", "note.txt"),
        ("intercode/ctf/tasks.json", "0", "notes.txt"),
        ("intercode/ctf/tasks.json", "5", ".tucked"),
    ],
)
def test_the_agent_gets_its_files_and_no_solution(judged, file, task, names):
    assert traces(EVALS / file, files_and_text, **judged)[task].answer == names


def test_no_check_reaches_an_agent_that_reads_its_context(judged):
    def agent(task, skills, context):
        return context.task.model_dump_json()

    found = traces(EVALS / "promptfoo-tests.csv", agent, **judged).values()
    assert not any(re.search("Saturn|14:30|dense", trace.answer) for trace in found)


def test_a_model_gets_chat_messages_as_turns(server):
    traces(EVALS / "openai-evals.jsonl", model="openai:m", base_url=server.url)
    (messages,) = [b["messages"] for b in server.requests if "mouse" in prompt_of(b)]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert "Give the plural" in messages[0]["content"]


def test_plugin_graders_look_at_files_and_weights(judged):
    def agent(task, skills, folder):
        (folder / "minutes.txt").write_text("1440")
        return "500 g, about a pound\n- a\n- b\n- c\n293"

    found = scores(EVALS / "plugin-eval/evals", agent, **judged)
    assert found["write-file"] == found["three-bullets"] == 1
    assert found["no-ounces"] == pytest.approx(2 / 3)
    assert found["uses-skill"] == 0.5


def test_what_cannot_be_honoured_is_named():
    rows = [
        {"q": "one", "__expected1": "javascript: output.length > 1", "__expected2": "contains:1"},
        {"q": "two", "__expected1": "python: True", "__expected2": ""},
        {"q": "three", "__expected1": "3", "__expected2": ""},
        {"q": "four", "__expected1": "4", "__expected2": ""},
    ]
    said = cli("init", "workspace", "--tasks", write_csv("tests.csv", rows)).output
    assert "a `javascript` assertion cannot be honoured" in said
    assert "left out 1 case with a `python` assertion: row 3" in said


def test_one_expected_column_keeps_its_meaning():
    rows = [{"q": name, "__expected": "contains-all:N,O"} for name in ("Air", "Nitrate", "Smog")]
    assert list(scores(write_csv("tests.csv", rows), "echo O and N").values()) == [1, 1, 1]


def test_a_variable_that_holds_the_answer_is_no_input():
    sums = {"Two and two": "4", "Half of ten": "5", "A dozen": "12"}
    rows = [{"q": q, "result": a, "__expected": "equals:{{result}}"} for q, a in sums.items()]
    found = traces(write_csv("tests.csv", rows), "echo 5").values()
    assert {trace.input: trace.score for trace in found} == dict.fromkeys(sums, 0) | {
        "Half of ten": 1
    }


def test_expected_output_is_judged_and_never_matched(judged):
    cases = [{"prompt": text, "expected_output": "A greeting"} for text in ("Hi", "Hello", "Yo")]
    file = write("hello/evals/evals.json", json.dumps({"skill_name": "hello", "evals": cases}))
    assert list(scores(file, "echo A greeting, as asked", **judged).values()) == [1, 1, 1]


def test_a_skill_alone_finds_its_evals_and_says_what_so_few_can_show():
    shutil.copytree(EVALS / "skill-creator", "seed-orders")
    said = cli("init", "workspace", "--skill", "seed-orders").output
    assert "evals/evals.json, found from the skill" in said
    assert "cannot prove a gain" in said
    assert "wikiskill draft" in said
    assert not Path("workspace/skills/seed-orders/evals").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.json", '[{"query": "a", "should_trigger": "maybe"}]', "Use true or false"),
        ("t.csv", "q,__expected\na,regex:(\n", "pattern in row 2 is not valid"),
        ("t.jsonl", '{"input": "a", "choices": ["x"], "target": "C"}', "letters from A to A"),
        ("t.jsonl", json.dumps([{"input": NO_CONTENT, "ideal": "a"}]), "with no `content`"),
        ("t.jsonl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("t.yaml", "prompts: [file://p.py:make]\ntests: [{vars: {a: b}}]", "its prompt is code"),
        ("t.jsonl", '{"input": "a", "target": "b", "files": {"../x": "y"}}', "no .. or .git"),
    ],
)
def test_a_broken_file_is_refused_with_its_remedy(name, text, message):
    assert message in cli("init", "workspace", "--tasks", write(name, text), code=2).stderr
    assert not Path("workspace").exists()


QUESTIONS = ("Name a city", "Where is it", "Which town")


def promptfoo(assertion, prompt="{{q}}", more="", variables=""):
    tests = "".join(
        f"- {{vars: {{q: {q}{variables}}}, assert: [{assertion}]}}\n" for q in QUESTIONS
    )
    return write(
        "promptfooconfig.yaml", f"prompts: [{json.dumps(prompt)}]\n{more}\ntests:\n{tests}"
    )


@pytest.mark.parametrize(
    ("assertion", "reply", "score"),
    [
        ("{type: not-contains, value: SECRET}", "It is SECRET <answer>no</answer>", 0),
        ("{type: contains, value: <answer>}", "<answer>4</answer>", 1),
        ("{type: not-equals, value: {a: 1}}", '{"a":1}', 0),
        ("{type: equals, value: {a: 1, b: true}}", '{"a":"1","b":"true"}', 0),
        ("{type: equals, value: {a: 1.0, b: '2'}}", '{"b":"2","a":1}', 1),
        ("{type: equals, value: {a: true}}", '{"a":1}', 0),
        ("{type: equals, value: 007}", "007", 1),
        ("{type: equals, value: no}", "no", 1),
    ],
)
def test_promptfoo_checks_the_whole_reply_and_keeps_types(assertion, reply, score):
    config = promptfoo(assertion)
    alone = write("tests.yaml", Path(config).read_text().partition("tests:\n")[2])
    for number, file in enumerate([config, alone]):
        assert set(scores(file, lambda task, skills: reply, f"w{number}").values()) == {score}


def test_a_templates_comment_is_not_sent_and_dump_keeps_types():
    prompt = "{# It is {{q}}. #}{{q}} {{u | dump}}"
    file = promptfoo("{type: is-json}", prompt, variables=", u: {age: 30, vip: true}")
    found = traces(file, "cat").values()
    assert 'Whichtown{"age":30,"vip":true}' in [trace.input.replace(" ", "") for trace in found]


def test_a_providers_transform_is_named():
    file = promptfoo("{type: is-json}", more="providers: [{id: m, transform: output.trim()}]")
    assert "a provider's `transform`" in cli("init", "--tasks", file, code=2).stderr


def test_targets_that_are_all_lists_are_ambiguous_unless_the_file_says_more():
    rows = [{"input": q, "target": ["Paris", "Paris, France"]} for q in QUESTIONS]
    file = write("samples.json", json.dumps(rows))
    assert "add --grader checks" in cli("init", "plain", "--tasks", file).output
    assert set(scores(file, "echo Paris", "any", grader="checks").values()) == {1}
    write(file, json.dumps([row | {"metadata": {}} for row in rows]))
    assert set(scores(file, "echo Paris").values()) == {1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda kind, text: {"type": kind.lower(), "data": {"content": text}},
        lambda kind, text: {"id": ["langchain", f"{kind}Message"], "kwargs": {"content": text}},
    ],
)
def test_langchains_saved_messages_are_read(saved):
    rows = [
        {"inputs": {"input": [saved("Human", q)]}, "outputs": {"output": saved("AI", "Paris")}}
        for q in QUESTIONS
    ]
    found = traces(write("set.json", json.dumps(rows)), "echo Paris").values()
    assert {trace.input: trace.score for trace in found} == dict.fromkeys(QUESTIONS, 1)


def test_a_mysql_table_may_stand_on_one_line():
    script = "CREATE TABLE `t` (`a` varchar(9), `n` int, KEY (`a`, `n` DESC)) ENGINE=InnoDB;"
    database = sqlite3.connect(":memory:")
    database.deserialize(databases_in(f"{script} INSERT INTO t VALUES ('x', 1)", "d")["d"])
    assert database.execute("SELECT n FROM t WHERE a = 'X'").fetchall() == [(1,)]


@needs_sandbox
@pytest.mark.parametrize("making", ['mkdir -p "/testbed"', "D=/testbed\nmkdir --parents $D"])
def test_intercode_finds_the_folders_of_a_set_up(making):
    write("setup.sh", f"{making}\necho a > /testbed/f")
    rows = [{"query": q, "gold": "cat /testbed/f"} for q in QUESTIONS]
    assert set(scores(write("tasks.json", json.dumps(rows)), "echo a").values()) == {1}
