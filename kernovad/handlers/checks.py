"""Asking a client what only its code can say: whether its types accept a value, and whether a call needs approval.

A check has no side effect, so it is not recorded, and is simply made again if it is lost.
"""

import asyncio
import contextlib
from typing import Any

import msgspec

from kernova_client.protocol.base import new_id
from kernova_client.protocol.handlers import ACK, CANCEL, INVOKE, CallRef, Invoke, Verdict
from kernovad.engine import Run
from kernovad.handlers.peers import Peer

_TIMEOUT_S = 30


async def check(
    peer: Peer,
    run: Run,
    kind: str,
    name: str,
    input: object,
    *,
    thread_id: str | None = None,
    metadata: dict[str, Any] | None = None,
) -> Verdict | None:
    """None if the client makes no checks, has no opinion, fails, or goes away."""
    if not peer.answers_checks:
        return None
    call = CallRef(f"{run.id}#{new_id('check')}")
    invoke = Invoke(
        kind=kind,
        name=name,
        call_id=call.call_id,
        run_id=run.id,
        input=input,
        owner=run.owner,
        thread_id=thread_id,
        metadata=metadata or {},
    )
    reply = peer.request(INVOKE, invoke)
    reply.add_done_callback(lambda _: peer.notify(ACK, call))
    try:
        await asyncio.wait([reply], timeout=_TIMEOUT_S)
    finally:
        if not reply.done():
            peer.notify(CANCEL, call)
    with contextlib.suppress(msgspec.ValidationError):
        if reply.done() and (outcome := reply.result()) and outcome.output is not None:
            return msgspec.convert(outcome.output, Verdict)
    return None
