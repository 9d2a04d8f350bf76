"""Serving thumbnails. One that must first be fetched holds no thread while its host takes its time."""

import asyncio

from django.http import Http404
from django.urls import resolve

from aggregator.core.steps import Steps
from aggregator.pictures import making
from api import views
from api.front.bridge import render
from api.front.messages import Request, Response
from api.front.pools import PICTURES, READS
from api.front.turns import Owner, Turns

FETCHES = Turns(200, each=50)


async def thumbnail(ask: Request) -> Response:
    answer = await READS.run(ask.owner, render, ask)
    if answer.status != 429:
        return answer
    turn = await FETCHES.take(ask.owner)
    made = asyncio.create_task(_take_steps(ask.owner, _making(ask.path)))
    made.add_done_callback(lambda done: FETCHES.end(turn))
    await asyncio.shield(made)  # others may be waiting for the same picture, so it is finished whoever hangs up
    return await READS.run(ask.owner, render, ask)


def _making(path: str) -> Steps[None]:
    try:
        owner = views.pictured(**resolve(path).kwargs)
    except Http404:
        return
    yield from making.make_or_await(owner)


async def _take_steps(owner: Owner, steps: Steps[None]) -> None:
    while future := await PICTURES.run(owner, next, steps, None):
        await asyncio.gather(asyncio.wrap_future(future), return_exceptions=True)
