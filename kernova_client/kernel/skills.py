from kernova_client.kernel.proxy import Proxy


class Skills(Proxy):
    pass
