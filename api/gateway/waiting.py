"""Waiting on a view's behalf, so that a request holds no thread while another server takes its time."""

import asyncio

from aggregator.core.steps import Steps
from api.gateway.fair_queue import Owner, Turns
from api.gateway.pools import STEPS

WAITS = Turns(200, each=50)


async def take_steps(owner: Owner, steps: Steps[None]) -> None:
    turn = await WAITS.take(owner)
    done = asyncio.create_task(_to_the_end(owner, steps))
    done.add_done_callback(lambda _: WAITS.end(turn))
    await asyncio.shield(done)  # others may be waiting for the same thing, so it is finished whoever hangs up


async def _to_the_end(owner: Owner, steps: Steps[None]) -> None:
    while future := await STEPS.run(owner, next, steps, None):
        await asyncio.gather(asyncio.wrap_future(future), return_exceptions=True)
