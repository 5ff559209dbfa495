from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import workflows


class Workflows(Proxy):
    define = Remote(workflows.DEFINE)
    list = Remote(workflows.LIST)
    remove = Remote(workflows.REMOVE)
    run = Remote(workflows.RUN)
    start = Remote(workflows.START)
    get = Remote(workflows.GET)
