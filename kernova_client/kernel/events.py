from collections.abc import Callable

from kernova_client._app.subscribing import Subscription
from kernova_client._functions import to_json
from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import events
from kernova_client.protocol.events import Event


class Events(Proxy):
    list = Remote(events.LIST)

    async def publish(
        self, type: str, data: object = None, *, owner: str | None = None, key: str | None = None
    ) -> Event:
        """Append an event of your own type, such as `deploy.completed`."""
        params = events.Publish(type, {} if data is None else to_json(data), owner=owner, key=key)
        return await self._app._call(events.PUBLISH, params)

    def subscribe(
        self,
        pattern: str,
        handler: Callable[[Event], object],
        *,
        after: int | None = None,
        owner: str | None = None,
    ) -> Subscription:
        """Call a handler with each matching event, from now or from `after`. `*` matches any characters."""
        return self._app._subscribe(pattern, handler, after, owner)
