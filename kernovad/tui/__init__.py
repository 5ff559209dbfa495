"""The terminal dashboard, `kernovad ui`. It is a client, and uses the daemon only through `kernova_client`.

An event only marks the open view as stale, and the view then fetches its visible rows again. So neither a burst of
events nor a missed one can leave the screen wrong.
"""
