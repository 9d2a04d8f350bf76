"""Waits on a view's behalf, so that a request holds no thread while another server takes its time."""

import asyncio
from concurrent.futures import Future
from typing import Any

from aggregator.core.steps import Steps, advance
from api.gateway.fair_queue import FairQueue, Requester
from api.gateway.pools import STEPS

WAITING_REQUESTS = FairQueue(slots=200, per_client=50)


async def run_steps(requester: Requester, steps: Steps[None]) -> None:
    """Runs the steps to their end, even if the client hangs up, since others may be waiting for the same result."""
    slot = await WAITING_REQUESTS.acquire(requester)
    task = asyncio.create_task(_run_to_the_end(requester, steps))
    task.add_done_callback(lambda _: WAITING_REQUESTS.release(slot))
    await asyncio.shield(task)


async def _run_to_the_end(requester: Requester, steps: Steps[None]) -> None:
    """Advances the generator on a thread, and awaits on the event loop each future that it yields."""
    while future := await STEPS.run(requester, _next_future, steps):
        await asyncio.gather(asyncio.wrap_future(future), return_exceptions=True)


def _next_future(steps: Steps[None]) -> Future[Any] | None:
    try:
        return advance(steps)
    except StopIteration:  # This exception cannot be passed through a future.
        return None
