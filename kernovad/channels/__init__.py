"""Channels. Whatever the service, a message is stored, published as one event and handled as a run;
and an outgoing message is a run too. An adapter only translates its service's protocol.
"""

from kernovad.channels.hub import Hub
from kernovad.channels.inbound import Inbound
from kernovad.channels.outbound import Outbound

__all__ = ["Hub", "Inbound", "Outbound"]
