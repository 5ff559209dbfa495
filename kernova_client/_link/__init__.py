"""The client's connection: finding a daemon, starting one, and staying connected to it."""
