"""Processes. Each is a run whose steps are the spells for which a client holds it in memory.

A process is served by whoever serves the tool that started it, so it comes back when that client does.
"""
