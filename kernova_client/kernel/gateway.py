from kernova_client.kernel.proxy import Proxy


class Gateway(Proxy):
    pass


class Channels(Proxy):
    pass
