"""Backups, and what a daemon restored from one must not assume.

A backup is a zip file: a snapshot of the database, and the files that people and agents keep beside it.
"""
