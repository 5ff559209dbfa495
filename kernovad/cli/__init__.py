"""The command line. Apart from `start`, which runs the daemon, its commands are ordinary clients."""

from kernovad.cli.root import main

__all__ = ["main"]
