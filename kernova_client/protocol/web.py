"""The browser app: its sign-in links, and the Web Applets that its pages host."""

from datetime import datetime

from kernova_client.protocol.base import Method, Name, Owned, Starting, Value
from kernova_client.protocol.processes import ProcessStarted, Saved, Snapshot, WebUrl


class CreateLink(Owned):
    """With an `owner`, the browser gets a `user` token, for `app` if that is given. Otherwise an admin's."""


class Link(Value):
    url: str
    expires_at: datetime


class OpenApplet(Starting, kw_only=True):
    thread_id: Name
    url: WebUrl


class AttachApplet(Owned):
    id: Name


class SaveApplet(Owned):
    id: Name
    snapshot: Snapshot


LINK = Method("web.link", CreateLink, Link, "admin", "Open the gateway, and make a one-time sign-in link.")
OPEN_APPLET = Method(
    "applet.open", OpenApplet, ProcessStarted, "admin", "Start a Web Applet as a process of a thread."
)
ATTACH_APPLET = Method(
    "applet.attach",
    AttachApplet,
    Snapshot,
    "user",
    "Host an applet on this connection, in place of any other.",
)
SAVE_APPLET = Method(
    "applet.save", SaveApplet, Saved, "user", "Store the data and actions of a hosted applet."
)
