"""Putting a run's model and tool calls through middleware, which lives in a client."""
