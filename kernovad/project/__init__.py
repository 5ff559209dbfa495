"""Serves the project folder and plugins.

Each is served by a host: a supervised child process that connects as an ordinary client. The package `host` runs in
that child, and is the only code here that imports the user's code.
"""
