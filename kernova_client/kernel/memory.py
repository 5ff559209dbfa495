from kernova_client.kernel.proxy import Proxy


class Memory(Proxy):
    pass


class Threads(Proxy):
    pass


class Rag(Proxy):
    pass


class Journal(Proxy):
    pass


class Owners(Proxy):
    pass
