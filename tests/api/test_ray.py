import os
import socket
from pathlib import Path

import pytest
from conftest import program, verdicts, write
from scripted import tickets
from stand_ins import MY_AGENT

from wikiskill.core.errors import RunError

pytest.importorskip("ray")

ON_WHICH_NODE = """
def grade(task, answer):
    import ray
    print(ray.get_runtime_context().get_node_id(), file=open({log!r}, "a"))
    return answer == task.answer
"""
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
    # The worker's other rollout may have had a call in flight, which is counted and made again.
    assert local.usage.calls <= calls <= spread.usage.calls <= min(local.usage.calls + 1, 80)


def test_two_nodes_get_the_users_files_and_one_may_die(evolve, server, monkeypatch):
    from ray.cluster_utils import Cluster

    # Otherwise Ray swaps a loopback address for the machine's public one.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    program("mine/agent.py", f"import helper\n{MY_AGENT}")
    write("mine/helper.py", "")
    write("mine/grading.py", ON_WHICH_NODE.format(log=str(Path("nodes").absolute())))
    small = {"num_cpus": 1, "object_store_memory": 80_000_000, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=small | {"include_dashboard": False})
    try:
        second = cluster.add_node(**small)
        scripted_curator = server.curator

        def hide_the_files(body):  # As on nodes that share no disk with the driver.
            Path("mine").rename("elsewhere")
            return "OK"

        def kill_a_node(body):
            if len(server.seen("curator")) == 1:
                cluster.remove_node(second, allow_graceful=False)
            return scripted_curator(body)

        server.check, server.curator = hide_the_files, kill_a_node
        job = {"agent": "./mine/agent.py", "grader": "mine/grading.py:grade", "limit": 4}
        result = evolve(ray=cluster.address, iterations=2, exhaustive=True, **job)
    finally:
        cluster.shutdown()
    assert verdicts(result) == ["rejected", "accepted"]
    assert len(set(Path("nodes").read_text().split())) == 2


def test_an_address_where_no_ray_listens_is_named_at_once(evolve):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with pytest.raises(RunError, match=f"Cannot reach Ray at {address}"):
        evolve(ray=address)


def test_rollouts_that_wait_are_not_limited_by_cores(evolve, server):
    cores, server.latency = os.cpu_count(), 0.5
    evolve(tasks=tickets(60 * cores), ray="local", concurrency=8 * cores, iterations=0)
    assert server.most_in_flight > 2 * cores
