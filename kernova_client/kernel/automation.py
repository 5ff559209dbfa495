from kernova_client.kernel.proxy import Proxy


class Queue(Proxy):
    pass


class Schedules(Proxy):
    pass


class Triggers(Proxy):
    pass


class Watchers(Proxy):
    pass
