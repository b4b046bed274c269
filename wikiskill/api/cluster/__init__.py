"""Rollouts on Ray. Workers only compute: the caps, the journal and git stay with the driver."""

import asyncio
import contextlib
import itertools
import logging
import os
import socket
from collections.abc import AsyncIterator
from typing import Any

from wikiskill.api.cluster.dispatcher import Dispatcher
from wikiskill.api.cluster.shipping import Shipment
from wikiskill.api.cluster.worker import Setup, Worker
from wikiskill.api.components import Components
from wikiskill.core.errors import RunError, missing_extra
from wikiskill.core.settings import ROLES
from wikiskill.evaluation.runner import RolloutFunction
from wikiskill.models.specs import key_variable_of
from wikiskill.system.process import fresh_folder

_SERVERS = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_ENDPOINT", "OLLAMA_HOST")


@contextlib.asynccontextmanager
async def on_ray(address: str, components: Components) -> AsyncIterator[RolloutFunction]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise missing_extra("--ray", "ray") from None
    setup = _setup(components, ray)
    if ours := not ray.is_initialized():
        _connect(ray, address, setup.shipment)
    # A worker mostly waits, so it reserves no core and takes any number of rollouts. It does ask
    # for a little memory: Ray puts an actor that asks for nothing on a random node.
    actor = ray.remote(num_cpus=0, memory=2**20)(Worker)
    places = _places(ray)[: components.models.settings.concurrency]
    turns = itertools.cycle(places)
    dispatcher = Dispatcher(
        lambda: actor.options(scheduling_strategy=next(turns)).remote(setup),
        len(places),
        components,
    )
    try:
        yield dispatcher
    finally:
        for link in dispatcher.links:
            link.serving.cancel()
        await asyncio.wait([link.serving for link in dispatcher.links])
        closing = [link.actor.close.remote() for link in dispatcher.links]
        ray.wait(closing, num_returns=len(closing), timeout=2)
        for link in dispatcher.links:
            ray.kill(link.actor)
        if ours:
            ray.shutdown()


def _connect(ray: Any, address: str, shipment: Shipment) -> None:
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    with fresh_folder() as folder:
        if address == "local":
            options |= {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        elif shipment.files:
            shipment.pack(folder)
            options["runtime_env"] = {"working_dir": str(folder)}
        try:
            host, _, port = address.rpartition("://")[2].rpartition(":")
            if port.isdigit():  # Ray itself would go on trying for ten minutes, in silence.
                socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
            ray.init(address, **options)
        except (OSError, ValueError, RuntimeError) as error:
            raise RunError(f"Cannot reach Ray at {address}: {error}. Check --ray.") from None


def _places(ray: Any) -> list[Any]:
    """One for each core, the nodes taking turns."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    alive = [node for node in ray.nodes() if node["Alive"]]
    cores = [
        (n, node["NodeID"]) for node in alive for n in range(int(node["Resources"].get("CPU", 0)))
    ]
    places = [NodeAffinitySchedulingStrategy(node, soft=True) for _, node in sorted(cores)]
    return places or ["DEFAULT"]


def _setup(components: Components, ray: Any) -> Setup:
    settings, root = components.models.settings, components.root
    roles = [role for role in map(settings.role, ROLES) if role.spec]
    names = [name for role in roles for name in (key_variable_of(role), *role.header_variables)]
    objects = {name: thing for name, thing in components.models.objects.items() if name != "tasks"}
    return Setup(
        settings=settings,
        labels=components.labels,
        objects=ray.cloudpickle.dumps(objects),
        prompts={str(p.relative_to(root)): p.read_bytes() for p in root.glob("prompts/**/*.j2")},
        shipment=Shipment.of(components),
        keys={name: os.environ[name] for name in (*names, *_SERVERS) if name in os.environ},
    )
