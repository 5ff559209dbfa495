"""Tools: where they come from, and the checks that every call passes, whatever its source."""

from kernovad.tools.clients import TOOLS, ClientTools
from kernovad.tools.source import ToolSource
from kernovad.tools.toolbox import Toolbox

__all__ = ["TOOLS", "ClientTools", "ToolSource", "Toolbox"]
