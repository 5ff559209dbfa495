from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import skills


class Skills(Proxy):
    list = Remote(skills.LIST)
    read = Remote(skills.READ)
