"""The prompt. Each request is the previous one plus what is new, so that providers can cache it.

A request is a function of the records and of a small `Layout`, which is stored for each model call. The next
call starts from that layout, and `run.prompt` rebuilds the request from it. See docs/explanation/prompt.md.
"""
