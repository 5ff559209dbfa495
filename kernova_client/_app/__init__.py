"""The parts of `Kernova`: a core that holds the connection, and one mixin for each feature."""
