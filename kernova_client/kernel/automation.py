from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import runs, schedules, tasks, triggers, watchers


class Queue(Proxy):
    enqueue = Remote(tasks.ENQUEUE)
    list = Remote(tasks.LIST)
    stats = Remote(tasks.STATS)
    remove = Remote(tasks.REMOVE)
    cancel = Remote(runs.CANCEL)
    retry = Remote(runs.RETRY)


class Schedules(Proxy):
    define = Remote(schedules.DEFINE)
    list = Remote(schedules.LIST)
    remove = Remote(schedules.REMOVE)
    pause = Remote(schedules.PAUSE)
    resume = Remote(schedules.RESUME)
    fire = Remote(schedules.FIRE)
    preview = Remote(schedules.PREVIEW)
    history = Remote(schedules.HISTORY)


class Triggers(Proxy):
    define = Remote(triggers.DEFINE)
    list = Remote(triggers.LIST)
    remove = Remote(triggers.REMOVE)
    history = Remote(triggers.HISTORY)


class Watchers(Proxy):
    define = Remote(watchers.DEFINE)
    list = Remote(watchers.LIST)
    remove = Remote(watchers.REMOVE)
    history = Remote(watchers.HISTORY)
