"""Background processes that tools start.

A process is a run. Each of its steps is an activation: a period in which one client has the process in memory. Any
client that serves the tool can host the process, so it is restored when such a client connects.
"""
