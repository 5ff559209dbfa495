from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import apps, daemon


class Daemon(Proxy):
    ping = Remote(daemon.PING)
    status = Remote(daemon.STATUS)
    shutdown = Remote(daemon.SHUTDOWN)
    discover = Remote(daemon.DISCOVER)


class Config(Proxy):
    get = Remote(daemon.CONFIG)


class Apps(Proxy):
    list = Remote(apps.LIST)
    remove = Remote(apps.REMOVE)
