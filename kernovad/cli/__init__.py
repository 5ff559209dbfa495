"""The command line: a client like any other, but for `start`."""

from kernovad.cli.root import main

__all__ = ["main"]
