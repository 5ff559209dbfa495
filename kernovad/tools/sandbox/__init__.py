"""The guards between a tool and the machine: on files, on processes and on the network."""

from kernovad.tools.sandbox.bubblewrap import Sandbox
from kernovad.tools.sandbox.fetcher import Fetcher, Request
from kernovad.tools.sandbox.folders import Folder, Workspace
from kernovad.tools.sandbox.jobs import Jobs

__all__ = ["Fetcher", "Folder", "Jobs", "Request", "Sandbox", "Workspace"]
