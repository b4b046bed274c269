import sys

from wikiskill.api.learning import evolve
from wikiskill.models.providers.openai import OpenAIChat
from wikiskill.system.terminal import Live, Plain


def test_a_download_bar_keeps_its_line_under_the_live_display(job, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(
        OpenAIChat, "load", lambda _: print("\r10%\r20%", end="", file=sys.stderr, flush=True)
    )
    evolve(progress=Live(), iterations=1, **job)

    shown = capsys.readouterr().err
    assert "\r10%\r20%" in shown
    assert "Iteration 1: validating" in shown.rpartition("20%")[2]


def test_time_left_waits_to_settle_and_leaves_out_a_download(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr("wikiskill.system.terminal.time.monotonic", lambda: now)
    progress = Plain()
    progress.stage("Validation", 11)
    with progress.paused():
        now += 600
    for seconds in (90, *[20] * 7):
        now += seconds
        progress.advance()

    shown = capsys.readouterr().err
    assert "1/11;" in shown
    assert "3/11;" in shown
    assert "7/11, about 80 s left" in shown
