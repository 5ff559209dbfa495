"""Tools that agents make. Each is a recipe that runs through a built-in, with that built-in's rights."""

from kernovad.tools.made.source import MadeTools

__all__ = ["MadeTools"]
