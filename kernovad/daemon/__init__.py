"""The daemon: it builds the long-lived objects, and starts and stops them in order."""
