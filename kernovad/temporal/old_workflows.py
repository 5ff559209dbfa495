"""Ends the workflows that release 0.1.0 kept open for unfinished runs. Those runs go on from their own records."""

import asyncio
import logging

from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from kernovad.engine import backend
from kernovad.store import Store
from kernovad.temporal.connection import RPC_TIMEOUT
from kernovad.temporal.dispatcher import Dispatcher

log = logging.getLogger(__name__)

# Temporal's list of workflows lags, so it is believed only once it has been empty twice, this far apart.
_LAG_S = 10.0


async def terminate_all(store: Store, dispatcher: Dispatcher) -> None:
    times_empty = 0
    while backend.may_have_workflows(store.reader):
        try:
            is_empty = dispatcher.client and not await _terminate_listed(dispatcher.client, dispatcher.prefix)
        except RPCError as error:
            is_empty = False
            if not dispatcher.problem:
                log.warning("The workflows of Kernova 0.1.0 cannot be ended yet: %s", error)
        times_empty = times_empty + 1 if is_empty else 0
        if times_empty == 2:
            await store.write_with_retry(backend.forget_workflows)
        else:
            await asyncio.sleep(_LAG_S)


async def _terminate_listed(client: Client, queue: str) -> int:
    query = f"TaskQueue = '{queue}' AND ExecutionStatus = 'Running'"
    listed = [workflow.id async for workflow in client.list_workflows(query, rpc_timeout=RPC_TIMEOUT)]
    for workflow_id in listed:
        try:
            await client.get_workflow_handle(workflow_id).terminate(
                reason="Kernova was upgraded. The run goes on without a workflow.", rpc_timeout=RPC_TIMEOUT
            )
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
    return len(listed)
