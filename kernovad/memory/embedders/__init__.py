"""Embedders: text in, unit vectors of float32 out, never on the loop."""
