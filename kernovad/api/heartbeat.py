from kernova_client.protocol import events as rpc
from kernova_client.protocol.base import Done
from kernovad.api.caller import Caller, serves
from kernovad.automation.heartbeat import Heartbeat


class HeartbeatApi:
    def __init__(self, heartbeat: Heartbeat) -> None:
        self._heartbeat = heartbeat

    @serves(rpc.HEARTBEAT)
    async def set_interval(self, caller: Caller, params: rpc.SetHeartbeat) -> Done:
        self._heartbeat.wish(caller.peer, params.interval_ms)
        return Done()
