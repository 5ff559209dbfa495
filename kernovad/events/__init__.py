"""The event log and its subscribers."""

from kernovad.events.feed import EventFeed
from kernovad.events.log import APPENDED, append, check_publishable, search

__all__ = ["APPENDED", "EventFeed", "append", "check_publishable", "search"]
