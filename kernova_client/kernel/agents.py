from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import agents


class Agents(Proxy):
    list = Remote(agents.LIST)
    remove = Remote(agents.REMOVE)
