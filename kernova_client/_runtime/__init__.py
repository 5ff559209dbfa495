"""The internals of `Kernova`: its connection, and one object for each thing that it serves or follows."""
