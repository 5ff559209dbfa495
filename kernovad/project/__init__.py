"""The project folder and plugins. Each is served by a host: a supervised child that is an ordinary client.

`host/` runs in that child, and is the only code here that imports the user's.
"""
