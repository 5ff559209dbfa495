from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import plugins


class Plugins(Proxy):
    list = Remote(plugins.LIST)
