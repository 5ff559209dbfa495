from msgspec import structs

from kernova_client.protocol import threads as rpc
from kernova_client.protocol.intents import Ask
from kernovad.agents import thread_log
from kernovad.agents.asking import start_ask
from kernovad.agents.sending import queue_sent
from kernovad.api.caller import Caller, serves
from kernovad.budgets import RateLimits
from kernovad.engine import RunOptions
from kernovad.store import Store, Tx


class SendingApi:
    def __init__(self, store: Store, rates: RateLimits) -> None:
        self._db = store.reader
        self._followers = thread_log.Followers(store)
        self._rates = rates

    @serves(rpc.SEND)
    async def send(self, caller: Caller, params: rpc.Send) -> rpc.Accepted:
        fields = structs.asdict(params)
        ask = Ask(goal=fields.pop("content"), **fields)

        def begin(tx: Tx, options: RunOptions) -> str:
            run_id = start_ask(tx, ask, options, sent=True)
            queue_sent(tx, run_id)
            thread_log.append(tx, caller.owner, params.thread_id, run_id, "input", text=params.content)
            self._rates.admit(tx, options)
            return run_id

        run_id = await caller.start(rpc.SEND.name, begin)
        return rpc.Accepted(run_id, thread_log.first_of(self._db, run_id))

    @serves(rpc.FOLLOW)
    async def follow(self, caller: Caller, params: rpc.FollowThread) -> rpc.ThreadMessages:
        return rpc.ThreadMessages(await self._followers.next_messages(caller.owner, params))
