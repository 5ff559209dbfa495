"""`app.get_kernel()`: one small, typed proxy for each group of RPC methods."""

from typing import TYPE_CHECKING

from kernova_client.kernel.agents import Agents
from kernova_client.kernel.approvals import Approvals
from kernova_client.kernel.automation import Queue, Schedules, Triggers, Watchers
from kernova_client.kernel.daemon import Apps, Config, Daemon
from kernova_client.kernel.events import Events
from kernova_client.kernel.gateway import Channels, Gateway
from kernova_client.kernel.memory import Journal, Memory, Owners, Rag, Threads
from kernova_client.kernel.models import Providers, Spend
from kernova_client.kernel.plugins import Plugins
from kernova_client.kernel.processes import Processes
from kernova_client.kernel.runs import Runs
from kernova_client.kernel.skills import Skills
from kernova_client.kernel.tools import Tools
from kernova_client.kernel.workflows import Workflows

if TYPE_CHECKING:
    from kernova_client.app import Kernova


class Kernel:
    def __init__(self, app: "Kernova") -> None:
        self.agents = Agents(app)
        self.approvals = Approvals(app)
        self.apps = Apps(app)
        self.channels = Channels(app)
        self.config = Config(app)
        self.daemon = Daemon(app)
        self.events = Events(app)
        self.gateway = Gateway(app)
        self.journal = Journal(app)
        self.memory = Memory(app)
        self.owners = Owners(app)
        self.plugins = Plugins(app)
        self.processes = Processes(app)
        self.providers = Providers(app)
        self.queue = Queue(app)
        self.rag = Rag(app)
        self.runs = Runs(app)
        self.schedules = Schedules(app)
        self.skills = Skills(app)
        self.spend = Spend(app)
        self.threads = Threads(app)
        self.tools = Tools(app)
        self.triggers = Triggers(app)
        self.watchers = Watchers(app)
        self.workflows = Workflows(app)
