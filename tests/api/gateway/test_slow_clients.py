"""Tests the bounds on what a slow client can make a process hold, under a clock that the tests move."""

import asyncio
from contextlib import suppress

from api.gateway import sending
from api.gateway.buffers import BufferBudget
from api.gateway.hang_ups import HangUpWatch
from api.gateway.messages import GatewayRequest, GatewayResponse


async def never(*args):
    await asyncio.Future()


def test_room_for_bytes_is_made_at_the_cost_of_whoever_has_held_most_for_longest(loop):
    budget = BufferBudget(100_000, loop.time)

    async def hold_until_cut_off(client, buffer):
        with suppress(TimeoutError):
            async with budget.holding(client, buffer):
                await never()

    shared = bytes(20_000)
    streams = [loop.start(hold_until_cut_off("stream", shared)) for _ in range(9)]
    hoarded = []
    for _ in range(3):
        hoarded.append(loop.start(hold_until_cut_off("hoarder", bytes(25_000))))
        loop.advance(1)
    loop.advance(7)
    late = loop.start(hold_until_cut_off("late", bytes(50_000)))
    assert [task.done() for task in hoarded] == [True, True, False]
    assert not any(task.done() for task in streams)
    assert not late.done()


def test_a_stream_is_given_up_when_its_client_leaves_a_chunk_unread_for_too_long(loop):
    sent = []

    async def events():
        while True:
            yield b"an event"

    async def send_until_full(message):
        sent.append(message)
        if len(sent) > 3:
            await never()

    request = GatewayRequest("GET", "http", "localhost", "/")
    response = GatewayResponse(200, [], stream=events())
    task = loop.start(sending.send_response(response, [], request, HangUpWatch(never), send_until_full))
    loop.advance(sending.SEND_TIMEOUT_SECONDS - 1)
    assert not task.done()
    loop.advance(2)
    assert task.result() is None
    assert sent[-1]["more_body"]
