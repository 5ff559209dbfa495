"""One search for memories, documents and the journal: FTS5 for words, sqlite-vec for meaning.

`matcher` needs numpy, so it is imported only by the first search, off the loop.
"""
