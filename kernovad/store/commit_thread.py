"""The thread on which commits wait for the disk."""

import asyncio
import queue
import threading
from collections.abc import Callable

_Request = tuple[Callable[[], object], asyncio.Future[None]]


class CommitThread:
    """An executor of one thread. The standard one chains two futures, which is a large part of what a commit costs."""

    def __init__(self) -> None:
        self._requests: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="commit", daemon=True)
        self._thread.start()

    def run(self, function: Callable[[], object]) -> asyncio.Future[None]:
        future = asyncio.get_running_loop().create_future()
        self._requests.put((function, future))
        return future

    def close(self) -> None:
        self._requests.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while request := self._requests.get():
            function, future = request
            try:
                function()
            except Exception as error:
                future.get_loop().call_soon_threadsafe(_settle, future, error)
            else:
                future.get_loop().call_soon_threadsafe(_settle, future, None)


def _settle(future: asyncio.Future[None], error: Exception | None) -> None:
    if future.cancelled():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(None)
