from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import models, spend


class Providers(Proxy):
    list = Remote(models.LIST)
    remove = Remote(models.REMOVE)


class Spend(Proxy):
    list = Remote(spend.LIST)
