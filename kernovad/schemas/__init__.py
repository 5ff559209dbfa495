"""Generates `schemas/` and the reference pages from the code. `python -m kernovad.schemas` writes them."""
