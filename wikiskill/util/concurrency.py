"""The two asyncio idioms that the whole package shares."""

import asyncio
import contextlib
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Workers that start together get their replies together, and then queue for the one thread.
STAGGER_SECONDS = 0.001


async def each(
    items: Iterable[Item], work: Callable[[Item], Awaitable[Value]], width: int
) -> list[Value]:
    """Results in order. After an error nothing new starts, but paid work in flight finishes."""
    queue = enumerate(items)
    results: dict[int, Value] = {}
    errors: list[Exception] = []

    async def worker() -> None:
        while not errors:
            entry = next(queue, None)
            if entry is None:
                return
            index, item = entry
            try:
                results[index] = await work(item)
            except Exception as error:
                errors.append(error)

    async with asyncio.TaskGroup() as group:
        for _ in range(width):
            started = group.create_task(worker())
            await asyncio.wait([started], timeout=STAGGER_SECONDS)
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(results))]


async def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a user's function, plain or async, without blocking the other tasks."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    result = await asyncio.to_thread(function, *args, **kwargs)
    return await result if inspect.isawaitable(result) else result


def block(coroutine: Coroutine[Any, Any, Value]) -> Value:
    """Run to the end, even in a notebook, whose own loop is already running."""
    running: list[asyncio.Task[Any]] = []

    async def main() -> Value:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
        running.extend(asyncio.all_tasks())
        return await coroutine

    if asyncio._get_running_loop() is None:
        return asyncio.run(main())
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, main()).result()
        except KeyboardInterrupt:
            for task in running:
                with contextlib.suppress(RuntimeError):
                    task.get_loop().call_soon_threadsafe(task.cancel)
            raise
