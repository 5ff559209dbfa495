"""The event log, its subscribers, and the live text that is never stored."""

from kernovad.events.feed import Feed
from kernovad.events.live import LiveText
from kernovad.events.log import APPENDED, append, check_publishable, search

__all__ = ["APPENDED", "Feed", "LiveText", "append", "check_publishable", "search"]
