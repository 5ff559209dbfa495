"""Child processes. Each runs under `reaper.py`, so that none outlives the daemon, even after `kill -9`."""

from kernovad.children.child import Child, python_module, spawn

__all__ = ["Child", "python_module", "spawn"]
