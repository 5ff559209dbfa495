"""Plans: a model writes the steps, and they run as a workflow of agent steps."""
