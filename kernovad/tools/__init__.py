"""Tools: where they come from, and the checks that every call passes, whatever its source."""

from kernovad.tools.clients import TOOLS, ClientTools
from kernovad.tools.toolbox import Toolbox, ToolSource

__all__ = ["TOOLS", "ClientTools", "ToolSource", "Toolbox"]
