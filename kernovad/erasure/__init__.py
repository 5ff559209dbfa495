"""Erasure: deleting a memory, a thread or an owner, with every copy that the daemon has made of it."""
