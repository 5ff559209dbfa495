"""Judging an answer before it is given: against a schema, and by a grade from the model."""
