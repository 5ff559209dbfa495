from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import tools


class Tools(Proxy):
    list = Remote(tools.LIST)
    invoke = Remote(tools.INVOKE)
    remove = Remote(tools.REMOVE)
