"""The one SQLite file: its connections, its writer and its migrations."""

from kernovad.store.connection import Reader, Row, Topic, Tx, dump, load, page, page_of_list
from kernovad.store.store import Store

__all__ = ["Reader", "Row", "Store", "Topic", "Tx", "dump", "load", "page", "page_of_list"]
