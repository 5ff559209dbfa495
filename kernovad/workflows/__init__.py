"""Workflows and plans. Both run on the interpreter in `programs.py`; a plan's steps are written by a model.

Each type of step has a file in `step_types`, and a row in that package's table.
"""

from kernovad.workflows.catalog import WORKFLOWS, look_up, start_workflow

__all__ = ["WORKFLOWS", "look_up", "start_workflow"]
