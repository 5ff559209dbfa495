"""Work that starts by itself: the queue, schedules, triggers and watchers.

Each is only a way to start a run. The last three are rules, which share one table, one kind of target
and one history of firings. Other features add to them through the `Registry`.
"""

from kernovad.automation.registry import FiringContext, Registry

__all__ = ["FiringContext", "Registry"]
