"""The tools that come with the daemon. Each is a struct of arguments and a function."""

from kernovad.tools.built_ins.source import Arguments, BuiltIn, BuiltIns

__all__ = ["Arguments", "BuiltIn", "BuiltIns"]
