from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import operations, runs


class Runs(Proxy):
    get = Remote(runs.GET)
    list = Remote(runs.LIST)
    wait = Remote(runs.WAIT)
    cancel = Remote(runs.CANCEL)
    retry = Remote(runs.RETRY)
    held = Remote(operations.HELD)
    release = Remote(operations.RELEASE)
