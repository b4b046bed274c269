import os
from pathlib import Path

import pytest
from conftest import verdicts, write

pytest.importorskip("ray")

MORTAL_GRADER = """
import os, signal
def grade(task, answer):
    if task.id == "T-1000" and not os.path.exists({mark!r}):
        open({mark!r}, "w").write(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)
    return answer == task.answer
"""


def test_a_killed_worker_loses_nothing_and_caps_hold_on_ray(evolve, server):
    mark = Path("killed").absolute()
    write("mortal.py", MORTAL_GRADER.format(mark=str(mark)))
    settings = {"grader": "mortal:grade", "iterations": 2, "exhaustive": True, "concurrency": 2}
    spread = evolve("spread", ray="local", max_calls=80, **settings)
    calls = len(server.requests)
    local = evolve("local", max_calls=80, **settings)

    assert int(mark.read_text()) != os.getpid()
    assert spread.stopped == "budget"
    assert verdicts(spread) == verdicts(local)
    assert spread.test.final == local.test.final
    assert spread.usage.calls == local.usage.calls == calls <= 80
