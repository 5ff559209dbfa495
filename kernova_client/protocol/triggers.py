"""Triggers."""

from typing import Any

from kernova_client.protocol.base import Defined, Done, Listing, Method, Milliseconds, Name, Page, Remove
from kernova_client.protocol.rules import DefineRule, Firing, ListFirings, Rule


class DefineTrigger(DefineRule, kw_only=True):
    event: Name
    filter: dict[str, Any] = {}
    cooldown_ms: Milliseconds = 0
    cooldown_key: Name | None = None


class Trigger(Rule, kw_only=True):
    event: str
    filter: dict[str, Any] = {}
    cooldown_ms: int = 0
    cooldown_key: str | None = None
    last: Firing | None = None


DEFINE = Method("trigger.define", DefineTrigger, Defined, "admin", "Store a trigger, for events from now on.")
LIST = Method("trigger.list", Listing, Page[Trigger], "admin", "List triggers.")
REMOVE = Method("trigger.remove", Remove, Done, "admin", "Remove a trigger.")
HISTORY = Method("trigger.history", ListFirings, Page[Firing], "admin", "List firings, newest first.")
