from kernova_client.kernel.proxy import Proxy, Remote
from kernova_client.protocol import approvals


class Approvals(Proxy):
    list = Remote(approvals.LIST)
    decide = Remote(approvals.DECIDE)
