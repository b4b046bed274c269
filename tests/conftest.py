import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from scripted import Server, tickets
from typer.testing import CliRunner

import wikiskill
from wikiskill.cli import app

ROOT = Path(__file__).parent.parent
REAL_HOME = Path.home()
DATA = Path(os.environ.get("WIKISKILL_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    """An empty folder and home, so no git identity and no key. Back-off waits are shortened."""
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv(
        "XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME", str(REAL_HOME / ".cache"))
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("wikiskill.models.channel.FIRST_WAIT", 0.002)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def job(server):
    """The settings of the scripted job."""
    return {
        "tasks": write_csv("tickets.csv", tickets()),
        "model": "openai:m",
        "base_url": server.url,
    }


@pytest.fixture
def evolve(job):
    return lambda workspace="workspace", **more: wikiskill.evolve(
        workspace, progress=False, **job | more
    )


@pytest.fixture
def bare_path(monkeypatch):
    """PATH is ./bin, which holds only git and env, so no real client or sandbox can start."""
    Path("bin").mkdir()
    for tool in ("git", "env"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))


@pytest.fixture
def page():
    """A browser's page, which must stay free of errors, dialogs and requests."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        trouble = []

        def on_dialog(dialog):
            trouble.append(dialog)
            dialog.dismiss()

        def on_request(request):
            if not request.url.split("#")[0].endswith("report.html"):
                trouble.append(request.url)

        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", on_dialog)
        page.on("request", on_request)
        yield page
        browser.close()
    assert trouble == []


def data(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in ../shared/data or WIKISKILL_TEST_DATA")
    return DATA / name


def write_csv(name, rows, **options):
    with Path(name).open("w", newline="", encoding=options.pop("encoding", "utf-8")) as file:
        writer = csv.DictWriter(file, list(rows[0]), **options)
        writer.writeheader()
        writer.writerows(rows)
    return name


def write(path, text):
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def program(path, source):
    write(path, f"#!{sys.executable} -S\n{source}").chmod(0o755)
    return f"./{path}"


def flags(settings):
    return [
        part
        for name, value in settings.items()
        for part in (f"--{name.replace('_', '-')}", str(value))
    ]


def cli(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def cli_json(*arguments, code=0):
    return json.loads(cli(*arguments, "--json", code=code).stdout)


def start(*arguments, **options):
    command = [sys.executable, "-m", "wikiskill", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def git(folder, *arguments):
    command = [
        "git",
        "-C",
        str(folder),
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@localhost",
        *arguments,
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def all_text(*folders):
    files = (
        path for folder in folders for path in sorted(Path(folder).rglob("*")) if path.is_file()
    )
    return "\n".join(path.read_text(errors="ignore") for path in files)


def verdicts(result):
    return [iteration.verdict for iteration in result.iterations]


def assert_valid_skill(folder):
    from skills_ref import validate

    assert validate(Path(folder)) == []
