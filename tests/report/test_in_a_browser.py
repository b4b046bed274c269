"""The report of each kind of run, at a phone's width and by keyboard."""

import json
import re
from pathlib import Path

import pytest
from conftest import cli, write, write_csv
from playwright.sync_api import expect
from scripted import DESKS, create, finish, prompt_of, route, rule, tickets

from wikiskill.core.trace import Attempt, Step

ALL_RULES = "\n".join(map(rule, DESKS))
ESCAPING = """[...document.querySelectorAll("main *")]
  .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > 390).length"""


def opened(page):
    cli("report")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path("workspace/report.html").absolute().as_uri())
    return page


def tab_to(page, selector):
    for _ in range(300):
        page.keyboard.press("Tab")
        if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
            return
    raise AssertionError(f"The keyboard never reaches {selector}")


def proven(evolve, server):
    server.proposer = lambda body: create(ALL_RULES)
    evolve(controls=True)
    return "Proven", "The few-shot control scores"


def worse(evolve, server):
    server.proposer = lambda body: create(rule("crash"), "better")
    rows = [
        row | {"split": ["train", "validation", "test"][n // 16]}
        for n, row in enumerate(tickets(48))
    ]
    tested = {row["text"] for row in rows if row["split"] == "test"}

    def agent(task, skills):
        return (
            route(ALL_RULES if not skills else "", task) if task in tested else route(skills, task)
        )

    evolve(tasks=write_csv("split.csv", rows), agent=agent, iterations=1, exhaustive=True)
    return "Worse", "broken"


def untested(evolve, server):
    server.proposer = lambda body: create(ALL_RULES)
    evolve(review=True)
    return "Not tested yet", "Iteration 1 waits for your review"


def stopped_early(evolve, server):
    assert evolve(max_calls=65).stopped == "budget"
    return "Not proven", "The last run stopped early. The next call would pass --max-calls"


def several_skills(evolve, server):
    for topic in ("login", "parcel"):
        write(f"mine/{topic}/SKILL.md", rule(topic))
    server.proposer = lambda body: create(rule("crash"))
    evolve(skill="mine")
    return "Not proven", "Skill: parcel"


def long_trace(evolve, server):
    def agent(task, skills):
        step = Step(kind="observation", text=f"{'x' * 100_000} needle {'y ' * 50_000}")
        return Attempt(answer=route(skills, task), steps=[step] if "Ticket 1 " in task else [])

    rows = [
        row | {"split": "train"} if n < 4 else row | {"split": ""}
        for n, row in enumerate(tickets(12))
    ]
    evolve(tasks=write_csv("long.csv", rows), agent=agent, iterations=1)
    return "Not proven", "Show all 200,"


@pytest.mark.parametrize(
    "run", [proven, worse, untested, stopped_early, several_skills, long_trace]
)
def test_it_fits_a_phone_and_works_by_keyboard(evolve, server, page, run):
    headline, text = run(evolve, server)
    opened(page)
    expect(page.locator("h1")).to_contain_text(headline)
    assert text in page.locator("main").text_content()
    assert re.search(r"\d{4}-\d\d-\d\d", page.locator("header time").text_content())

    tab_to(page, "nav a[href='#tasks']")
    page.keyboard.press("Enter")
    expect(page.locator("#tasks")).to_be_focused()
    tab_to(page, ".task > summary")
    page.keyboard.press("Enter")
    expect(page.locator(".task[open] h4").first).to_contain_text("Before")
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()

    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate(ESCAPING) == 0


def test_a_long_trace_opens_whole_and_a_hit_in_it_is_marked(evolve, server, page):
    long_trace(evolve, server)
    opened(page).locator("#search").fill("NEEDLE")
    expect(page.locator(".excerpt mark")).to_have_text("needle")
    for summary in (".entries > details > summary", ".whole > summary"):
        tab_to(page, summary)
        page.keyboard.press("Enter")
    expect(page.locator("#wiki .whole[open] mark")).to_be_visible()
    expect(page.locator("#wiki details[open] > summary").first).to_contain_text("iteration 1")
    page.locator("#search").fill("")
    expect(page.locator("mark")).to_have_count(0)


def test_tasks_filter_and_a_broken_one_shows_both_answers(evolve, server, page):
    rows = [
        {
            "input": row["text"],
            "answer": row["label"],
            "assertions": "",
            "category": row["text"].split()[-1],
        }
        for row in tickets()
    ]
    server.agent = lambda body: (
        "nobody"
        if "Hush" in str(body) and "refund" in body["messages"][-1]["content"]
        else route(*(message["content"] for message in body["messages"]))
    )
    server.proposer = lambda body: create(f"Hush.\n{rule('crash')}\n{rule('login')}")
    evolve(tasks=write_csv("c.csv", rows), iterations=1, exhaustive=True)
    opened(page).get_by_label("Show").select_option("broken")
    expect(page.locator(".task:visible")).to_have_count(3)
    page.locator(".task:visible > summary").first.click()
    expect(page.locator(".task[open] .sides pre")).to_have_text(["billing", "nobody"])
    page.get_by_label("Show").select_option("fixed")
    page.get_by_label("Category").select_option("login")
    expect(page.locator(".task:visible > summary")).to_contain_text(["login"] * 3)


def test_code_stays_plain_back_returns_the_focus_and_the_graph_is_a_list(evolve, server, page):
    pattern = {"name": "paths", "content": "It edits __init__.py and a*b*c."}
    server.curator = lambda body: json.dumps(
        {"create_patterns": [pattern], "update_index": "", "append_log": ""}
    )
    proven(evolve, server)
    link = opened(page).locator("#graph .narrow a", has_text="paths")
    link.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#wiki details[open]")).to_contain_text(pattern["content"])
    page.go_back()
    expect(link).to_be_focused()
    expect(page.locator("#verdict")).to_contain_text("some calls had no price")


def test_a_rules_counts_agree_with_the_traces_that_it_lists(evolve, server, page):
    def model(body):
        prompt = prompt_of(body)
        if body.get("tools"):
            return finish(patterns=["missed-accounts"], action="patch")
        if '"topic"' in prompt:
            return json.dumps({"topic": "login"})
        return "accounts" if "for: login" in prompt and prompt.endswith("login") else "billing"

    server.agent = model
    job = {"tasks": write_csv("many.csv", tickets(80)), "optimizer": {"small": True}}
    evolve(iterations=1, exhaustive=True, examples=False, **job)
    evidence = opened(page).locator(".rule")
    expect(evidence).to_contain_text("8 of 8 failed in iteration 1")
    expect(evidence.locator(".failures summary")).to_have_text("Iteration 1: 8 failed")
    expect(evidence.locator(".failures li")).to_have_count(8)
