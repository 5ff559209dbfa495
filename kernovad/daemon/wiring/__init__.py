"""Building a daemon's objects, each from the ones that it uses. `assembly.py` is the whole picture."""
