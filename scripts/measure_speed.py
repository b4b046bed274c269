"""Simulated: rollouts, CPU, wall time and memory on the tests' scripted server, beside gepa.

pip install gepa litellm && PYTHONPATH=tests python scripts/measure_speed.py [PART...]
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from scripted import Server, append, create, iteration_of, prompt_of, rule, tickets

from wikiskill.system.process import fresh_folder

WIDTH, LATENCY = 64, 0.2
WIKISKILL = Path(sys.executable).with_name("wikiskill")

GEPA = """
import gepa, json, sys
from gepa.adapters.default_adapter.default_adapter import DefaultAdapter
tasks = json.load(open("tasks.json"))
rows = [{"input": t["text"], "answer": t["label"], "additional_context": {}} for t in tasks]
train, validation = rows[: len(rows) * 4 // 10], rows[-len(rows) * 3 // 10 :]
gepa.optimize({"prompt": "Route the ticket."}, train, validation, reflection_lm="openai/m",
              adapter=DefaultAdapter("openai/m", max_litellm_workers=64),
              max_metric_calls=len(validation) + 20)
"""


def measured(command, rows, server):
    """Wall seconds, CPU seconds (git included), peak megabytes and standard output."""
    env = os.environ | {
        "OPENAI_API_KEY": "none",
        "OPENAI_BASE_URL": server.url,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    with fresh_folder() as folder, (folder / "out").open("w+") as out:
        (folder / "tasks.json").write_text(json.dumps(rows))
        began = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=env, stdout=out, stderr=subprocess.DEVNULL
        )
        _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[:2]} failed")
        out.seek(0)
        return (
            time.monotonic() - began,
            used.ru_utime + used.ru_stime,
            used.ru_maxrss / 1024,
            out.read(),
        )


def evolve(server, *more):
    return [
        WIKISKILL,
        "evolve",
        "--tasks",
        "tasks.json",
        "--model",
        "openai:m",
        "--base-url",
        server.url,
        "--json",
        *more,
    ]


def one_good_edit(name, count, latency=0, flags=()):
    """Each tool validates its start, finds one good edit and validates that."""
    with Server() as server:
        times = []
        server.latency, server.proposer = latency, lambda body: create(rule("crash"))
        good = f"```\n{rule('crash')}\n{rule('login')}\n{rule('parcel')}\n```"
        server.fault = lambda body: (
            times.append(time.monotonic()) or ("```" in prompt_of(body) and name == "gepa" and good)
        )
        ours = evolve(server, "--iterations", 1, "--concurrency", WIDTH, *flags)
        wall, cpu, megabytes, _ = measured(
            ours if name == "wikiskill" else [sys.executable, "-c", GEPA], tickets(count), server
        )
        return {
            "calls": len(times),
            "wall": wall,
            "cpu": cpu,
            "MB": megabytes,
            "busy": times[-1] - times[0] + latency,
        }


def rollouts():
    rows = [
        row | {"split": "train" if n < 80 else "val" if n < 120 else "test"}
        for n, row in enumerate(tickets(160))
    ]
    good = {2: create(rule("crash")), 5: append(rule("login"))}
    results = []
    for flag in ([], ["--exhaustive"]):
        with Server() as server:
            server.proposer = lambda b: (
                good.get(n := iteration_of(b)) or create(f"Idea {n}.", name="idle")
            )
            results.append(json.loads(measured(evolve(server, *flag), rows, server)[3]))
    quick, whole = ([i["verdict"] for i in result["iterations"]] for result in results)
    counts = [result["rollouts"] for result in results]
    print(
        f"rollouts {counts}: {counts[0] / counts[1]:.2f}; {quick.count('accepted')} accepted; "
        f"same decisions: {quick == whole}"
    )


def cpu():
    for name in ("wikiskill", "gepa"):
        run = one_good_edit(name, 5000)
        print(
            f"{name}: {1000 * run['cpu'] / run['calls']:.2f} ms of CPU a call over "
            f"{run['calls']} calls"
        )


def wall():
    """The ideal keeps every slot full throughout, even while the optimizer thinks alone."""
    for name, count in (("wikiskill", 5000), ("gepa", 1000)):
        run = one_good_edit(name, count, LATENCY)
        ideal = math.ceil(run["calls"] / WIDTH) * LATENCY
        print(
            f"{name}: {run['busy']:.1f} s over an ideal of {ideal:.1f} s: {run['busy'] / ideal:.2f}"
        )


def ray():
    """From the first request to the last reply, so Ray's own start is left out."""
    local, spread = (
        one_good_edit("wikiskill", 5000, LATENCY, flags) for flags in ([], ["--ray", "local"])
    )
    print(
        f"{local['busy']:.1f} s, and {spread['busy']:.1f} s on Ray: "
        f"{spread['busy'] / local['busy']:.2f} times; {spread['wall']:.1f} s with its start"
    )


def scale():
    small, large = (one_good_edit("wikiskill", count) for count in (5000, 50_000))
    print(
        f"{small['wall']:.1f} s, then {large['wall']:.1f} s: "
        f"{large['wall'] / small['wall']:.1f} times; {large['MB']:.0f} MB"
    )


def help():
    with Server() as server:
        times = [measured([WIKISKILL, "--help"], [], server)[0] for _ in range(9)]
    print(f"--help: {statistics.median(times):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rollouts, cpu, wall, ray, scale, help)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
