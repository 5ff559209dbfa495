from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import apps, daemon, operations


class Daemon(Proxy):
    ping = Remote(daemon.PING)
    status = Remote(daemon.STATUS)
    shutdown = Remote(daemon.SHUTDOWN)
    discover = Remote(daemon.DISCOVER)
    backup = Remote(operations.BACKUP)
    check = Remote(operations.CHECK)


class Config(Proxy):
    get = Remote(daemon.CONFIG)
    set = Remote(operations.SET_CONFIG)


class Apps(Proxy):
    list = Remote(apps.LIST)
    remove = Remote(apps.REMOVE)
