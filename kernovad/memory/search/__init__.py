"""One search for memories, documents and the journal: FTS5 for words, sqlite-vec for meaning.

`matching` and `shortlist` need numpy, so they are imported only by the first search, off the loop.
"""
