"""Threads: their messages, their lock, their context window, steering, and the log that readers follow."""
