"""The dashboard behind `kernovad ui`. It is a client, and knows the daemon only through `kernova_client`.

Events never carry state to the screen. They mark the open view as stale, and the view asks again for the
rows that can be seen, so neither a burst of events nor a gap in them can leave it wrong.
"""
