import json
from pathlib import Path

import pytest
from conftest import cli, write_csv
from playwright.sync_api import expect
from scripted import create, rule, tickets

MARKUP = (
    "</pre></script><img src=x onerror=alert(1)> {{ 7 * 7 }} [a](javascript:alert(1)) ![b](b.png)"
)


@pytest.fixture
def report(evolve, server):
    rows = [row | {"text": f"{MARKUP} {row['text']}"} for row in tickets()]
    pattern = {"name": "guess", "content": f"Needle. {MARKUP}"}
    server.curator = lambda body: json.dumps(
        {"create_patterns": [pattern], "update_index": "", "append_log": MARKUP}
    )
    server.proposer = lambda body: create(
        f"{rule('crash')}\n{MARKUP}" if "rejected" in str(body["messages"][1]) else MARKUP
    )
    evolve(tasks=write_csv("markup.csv", rows), iterations=2)
    cli("report")
    return Path("workspace/report.html").absolute().as_uri()


def test_the_report_in_a_browser(report, page):
    page.goto(report)
    expect(page.locator("main > section").first.locator("h1")).to_have_text("Not proven")
    assert [page.locator(f"circle.{kind}").count() for kind in ("accepted", "rejected")] == [1, 1]
    for section in ("skills", "tasks", "wiki", "scores"):
        assert MARKUP in page.locator(f"#{section}").text_content()
    assert page.locator("img, a[href]:not([href^='#'])").count() == 0
    dead = "links => links.filter(a => !document.querySelector(a.getAttribute('href'))).length"
    assert page.locator("a[href]").count() > 0
    assert page.eval_on_selector_all("a[href]", dead) == 0

    page.keyboard.press("/")
    page.keyboard.type("needle guess")
    expect(page.locator("#wiki .entries > details:visible > summary")).to_have_text(
        ["wiki/index.md", "wiki/patterns/guess.md"]
    )
    page.locator(".rule summary").first.focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#wiki details[open] summary")).to_have_text("wiki/patterns/guess.md")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_workspace_that_has_not_run_has_a_report_too():
    cli("init", "--benchmark", "demo")
    cli("report", "--to", "out/r.html")
    assert "Not tested yet" in Path("out/r.html").read_text()


def test_the_workspace_readme_leads_with_the_verdict(evolve):
    evolve()
    lines = Path("workspace/README.md").read_text().splitlines()
    assert lines[2].startswith("Proven")
    assert lines[4].startswith("- [routing](skills/routing/SKILL.md)")
