"""The files that go with a job. Each depends on the job's name alone, so that the audit can make it again."""

import base64
import hashlib

from kernova_client import Attachment

ROWS = 120
"""Enough for a document of several chunks."""


def serial(job, what):
    return "serial-" + hashlib.sha256(f"{job} {what}".encode()).hexdigest()[:12]


def note(job, what="note"):
    return Attachment(f"{what}.txt", f"Its number is {serial(job, what)}.\n".encode())


def picture(job):
    return Attachment("picture.png", b"\x89PNG\r\n\x1a\n" + hashlib.sha256(job.encode()).digest())


def table(job, rows=1):
    """CSV is read in a child process."""
    lines = ["item,number", *(f"box {row},{serial(job, row)}" for row in range(rows))]
    return Attachment("table.csv", "\n".join(lines).encode())


def as_shown(file):
    """What stands for a file in a request to the model."""
    if file.name.endswith(".png"):
        return base64.b64encode(file.data).decode()
    return "serial-" + file.data.decode().partition("serial-")[2][:12]
