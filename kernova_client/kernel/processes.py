from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import processes


class Processes(Proxy):
    get = Remote(processes.GET)
    list = Remote(processes.LIST)
    suspend = Remote(processes.SUSPEND)
    resume = Remote(processes.RESUME)
    kill = Remote(processes.KILL)
