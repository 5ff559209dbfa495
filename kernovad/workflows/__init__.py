"""Workflows and plans. Both are runs of the one interpreter in `programs.py`: a plan's steps come from a model.

Each type of step is a file in `step_types`, and a row in its table.
"""

from kernovad.workflows.catalog import WORKFLOWS, look_up, start_workflow

__all__ = ["WORKFLOWS", "look_up", "start_workflow"]
